import "./commands.css";
import { Modal } from "../design/overlays";
import { REVIEW_KEYS } from "../review/keys";
import { closeDialog } from "../state/session";
import { BINDINGS, type Binding, spell } from "./keys";

const ALL: Binding[] = [
  ...Object.values(BINDINGS),
  { group: "Selection", label: "Select the task, in the tree", key: "Space" },
  ...Object.values(REVIEW_KEYS),
  { group: "Terminal", label: "Copy", chord: "c" },
  { group: "Terminal", label: "Paste", chord: "v" },
  { group: "Terminal", label: "New line without sending", key: "Shift Enter" },
];

export function KeysList() {
  return (
    <Modal wide title="Keys" onClose={closeDialog}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="modal-body scroll" tabIndex={0}>
        <div className="keys">
          {[...new Set(ALL.map(({ group }) => group))].map((group) => (
            <section key={group}>
              <h3 className="label">{group}</h3>
              {ALL.filter((binding) => binding.group === group).map((binding) => (
                <p key={binding.label} className="row">
                  <span className="grow">{binding.label}</span>
                  <kbd>{spell(binding)}</kbd>
                </p>
              ))}
            </section>
          ))}
        </div>
      </div>
      <p className="footer muted small">
        While a terminal has the focus, every single key goes to the agent, as do Esc, Ctrl-C and Shift-Tab.
      </p>
    </Modal>
  );
}
