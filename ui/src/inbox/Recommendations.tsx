import { toast } from "sonner";
import type { InboxItem } from "../api/generated";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { plural } from "../design/figures";
import { Prose, Refusal } from "../design/states";
import { useSettled } from "../state/cursor";
import { useRequest } from "../state/queries";
import { firstLine } from "./kinds";

/** All that one task's agent recommends, which one key accepts. */
export function Recommendations({ items }: { items: InboxItem[] }) {
  const accepting = useRequest("accept_recommended", (answered) =>
    toast(`Accepted ${plural(answered.length, "recommendation")}`, {
      id: "answered",
      description: null,
      duration: 3000,
    }),
  );
  const ready = useSettled() && !accepting.isPending;
  const accept = () => accepting.mutate({ items: items.map(({ id }) => id) });
  useCommands([{ ...BINDINGS.recommended, when: ready, run: accept }]);
  return (
    <section className="recommendations stack" aria-label="Recommendations">
      {items.length > 1 && (
        <ul>
          {items.map(({ id, text, recommended }) => (
            <li key={id} className="verbatim">
              <span className="muted">
                <Prose text={firstLine(text)} />
              </span>{" "}
              <strong>{recommended.join("; ")}</strong>
            </li>
          ))}
        </ul>
      )}
      <Refusal error={accepting.error} />
      <div className="row">
        <Button keys={spell(BINDINGS.recommended)} disabled={!ready} onClick={accept}>
          {items.length > 1 ? `Accept all ${items.length} recommendations` : "Accept the recommendation"}
        </Button>
      </div>
    </section>
  );
}
