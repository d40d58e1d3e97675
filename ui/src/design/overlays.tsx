import "./overlays.css";
import { Check, type LucideIcon, X } from "lucide-react";
import { Dialog, DropdownMenu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { IconButton } from "./Button";

type ModalProps = { title: string; wide?: boolean; bare?: boolean; onClose(): void; children: ReactNode };

export function Modal({ title, wide, bare, onClose, children }: ModalProps) {
  const [opener] = useState(document.activeElement);
  function giveFocusBack(event: Event) {
    event.preventDefault();
    // What the dialog did may already have moved the focus on purpose.
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
  }
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content
          className={wide ? "modal wide" : "modal"}
          aria-describedby={undefined}
          onCloseAutoFocus={giveFocusBack}
        >
          {bare ? (
            <Dialog.Title hidden>{title}</Dialog.Title>
          ) : (
            <div className="bar">
              <Dialog.Title className="grow">{title}</Dialog.Title>
              <IconButton icon={X} label="Close" tabIndex={-1} onClick={onClose} />
            </div>
          )}
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

export function Menu({
  trigger,
  align,
  children,
}: {
  trigger: ReactNode;
  align: "start" | "end";
  children: ReactNode;
}) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align={align} sideOffset={4}>
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItem({
  icon: Icon,
  onSelect,
  children,
}: {
  icon: LucideIcon;
  onSelect(): void;
  children: ReactNode;
}) {
  return (
    <DropdownMenu.Item className="item" onSelect={onSelect}>
      <Icon />
      {children}
    </DropdownMenu.Item>
  );
}

/** One of a menu's alternatives. */
export function MenuChoice({ on, onSelect, children }: { on: boolean; onSelect(): void; children: ReactNode }) {
  return (
    <DropdownMenu.Item className="item" role="menuitemradio" aria-checked={on} onSelect={onSelect}>
      <Check visibility={on ? undefined : "hidden"} />
      {children}
    </DropdownMenu.Item>
  );
}
