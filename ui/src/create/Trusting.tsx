// A repository's own commands run only once the human has read them and agreed.

import "./create.css";
import { ShieldQuestion } from "lucide-react";
import { explain } from "../api/errors";
import type { ProjectSettings } from "../api/generated";
import { Button } from "../design/Button";
import { Refusal } from "../design/states";
import { useRead, useRequest } from "../state/queries";

type Props = { error: unknown; target: string | undefined; retry(): void };

/** Why starting work was refused. If it was for want of trust, asks for that and starts again. */
export function StartRefusal(props: Props) {
  const { error } = props;
  return error && explain(error).code === "untrusted" ? <Ask {...props} /> : <Refusal error={error} />;
}

function Ask({ error, target, retry }: Props) {
  // Read afresh, and then held still: the decision must cover the commands that were on screen.
  const read = useRead("settings", { target }, { version: "trust", gcTime: 0, meta: { still: true } });
  const deciding = useRequest("trust", retry);
  if (read.isPending) return null;
  if (read.data?.trust?.trusted !== null) return <Refusal error={read.error ?? error} />;
  const { fingerprint } = read.data.trust;
  const decide = (trusted: boolean) => () => deciding.mutate({ fingerprint, trusted });
  return (
    <div className="trust stack" role="alert">
      <p className="row">
        <ShieldQuestion data-tone="amber" />
        <b>This repository asks to run commands on your machine</b>
      </p>
      <RepositoryCommands of={read.data.repository} />
      <Refusal error={deciding.error} />
      <div className="row">
        <span className="grow muted small">You are asked again if they change.</span>
        <Button disabled={deciding.isPending} onClick={decide(false)}>
          Go on without
        </Button>
        <Button kind="primary" disabled={deciding.isPending} onClick={decide(true)}>
          Trust and start
        </Button>
      </div>
    </div>
  );
}

export function RepositoryCommands({ of: { setup, check } }: { of: ProjectSettings }) {
  return (
    <dl className="commands">
      {Object.entries({ Setup: setup, Check: check }).map(
        ([name, command]) =>
          command !== null && (
            <div key={name}>
              <dt className="label">{name}</dt>
              <dd className="mono verbatim">{command}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
