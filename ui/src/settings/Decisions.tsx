import { Trash2 } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import type { ProjectDecision } from "../api/generated";
import { Button, IconButton } from "../design/Button";
import { Form, Input } from "../design/fields";
import { Refusal } from "../design/states";
import { act, useRead, useRequest } from "../state/queries";
import { Group, Row } from "./rows";

export function Decisions() {
  const read = useRead("decisions", {});
  const [text, setText] = useState("");
  const adding = useRequest("save_decision", () => setText(""));
  const ready = text.trim() !== "" && !adding.isPending;
  return (
    <Group title="Decisions" text="What you have settled for the whole project. Every task that starts later is told.">
      {read.data?.map((decision) => (
        <Decision key={decision.id} decision={decision} />
      ))}
      <Form className="setting-note stack" ready={ready} onSend={() => adding.mutate({ text })}>
        <div className="row">
          <Input
            aria-label="New decision"
            placeholder="Such as: dates are always ISO 8601"
            value={text}
            onText={setText}
          />
          <Button type="submit" disabled={!ready}>
            Decide
          </Button>
        </div>
        <Refusal error={read.error ?? adding.error} />
      </Form>
    </Group>
  );
}

function Decision({ decision: { id, question, text } }: { decision: ProjectDecision }) {
  const [typed, setTyped] = useState(text);
  const saving = useRequest("save_decision");
  const save = () => typed !== text && saving.mutate({ id, text: typed });
  async function drop() {
    if (!(await act("save_decision", { id }))) return;
    const onClick = () => act("save_decision", { text: question ? `${question} ${text}` : text });
    toast("Decision dropped", { action: { label: "Undo", onClick } });
  }
  return (
    <Row label={question ?? `Decision ${id}`} saved={saving.isSuccess} error={saving.error}>
      {(field) => (
        <>
          <Input
            id={field}
            value={typed}
            onText={setTyped}
            onBlur={save}
            onKeyDown={({ key }) => key === "Enter" && save()}
          />
          <IconButton icon={Trash2} label="Drop the decision" onClick={drop} />
        </>
      )}
    </Row>
  );
}
