import { Check, ChevronDown, ChevronRight, FlaskConicalOff, MessageSquare } from "lucide-react";
import { type KeyboardEvent, memo, useId, useState } from "react";
import { LineCounts } from "../design/figures";
import { VirtualList } from "../design/VirtualList";
import { FileIcon } from "./FileHeader";
import { type Node, withoutShut } from "./tree";

type Props = { nodes: Node[]; commented: Set<string>; current?: string; onChoose(path: string): void };

const keyOf = (node: Node) => node.key;

export const FileTree = memo(function FileTree({ nodes, commented, current, onChoose }: Props) {
  const id = useId();
  const [shut, setShut] = useState<string[]>([]);
  // The arrows can rest on a folder, until the diff moves to another file.
  const [rest, setRest] = useState<{ folder: string; from?: string }>();
  const shown = withoutShut(nodes, shut);
  const active = rest && rest.from === current ? rest.folder : current;
  const at = shown.findIndex(({ key }) => key === active);

  function go(node?: Node) {
    if (!node) return;
    setRest(node.file ? undefined : { folder: node.key, from: current });
    if (node.file) onChoose(node.key);
  }
  const setFolder = ({ key }: Node, open: boolean) =>
    setShut((now) => (open ? now.filter((other) => other !== key) : [...now, key]));

  function onKeyDown(event: KeyboardEvent) {
    const node = shown[at];
    const folder = node && !node.file ? node : undefined;
    if (event.key === "ArrowDown") go(shown[at + 1]);
    else if (event.key === "ArrowUp") go(shown[at - 1]);
    else if (event.key === "ArrowRight") folder && setFolder(folder, true);
    else if (event.key !== "ArrowLeft") return;
    else if (folder && !shut.includes(folder.key)) setFolder(folder, false);
    else go(shown.findLast((other, index) => index < at && other.depth < (node?.depth ?? 0)));
    event.preventDefault();
  }

  return (
    <VirtualList
      className="diff-files"
      role="tree"
      aria-label="Files"
      aria-activedescendant={at < 0 ? undefined : `${id}-${at}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      items={shown}
      keyOf={keyOf}
      rowHeight={26}
      reveal={active}
    >
      {(node, index) => {
        const { key, name, depth, file } = node;
        const open = !shut.includes(key);
        const Chevron = open ? ChevronDown : ChevronRight;
        return (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the tree takes the keys
          // biome-ignore lint/a11y/useFocusableInteractive: the tree keeps the focus, and names its active row
          <div
            id={`${id}-${index}`}
            role="treeitem"
            className="item"
            title={key}
            style={{ paddingLeft: 6 + depth * 12 }}
            aria-level={depth + 1}
            aria-selected={key === active}
            aria-expanded={file ? undefined : open}
            onClick={() => (file ? go(node) : setFolder(node, !open))}
          >
            {file ? <FileIcon file={file} /> : <Chevron data-tone="grey" />}
            <span className={!file || file.viewed || file.generated ? "grow clip muted" : "grow clip"}>{name}</span>
            {!!file?.tests_removed && <FlaskConicalOff data-tone="red" role="img" aria-label="Tests removed" />}
            {commented.has(key) && <MessageSquare data-tone="violet" role="img" aria-label="Has comments" />}
            {file?.viewed && <Check data-tone="green" role="img" aria-label="Viewed" />}
            {file && !file.viewed && !file.binary && file.additions + file.deletions > 0 && <LineCounts {...file} />}
          </div>
        );
      }}
    </VirtualList>
  );
});
