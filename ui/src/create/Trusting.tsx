// A repository's own commands run only once the human has read them and agreed.

import "./create.css";
import { ShieldQuestion } from "lucide-react";
import { explain } from "../api/errors";
import type { TrustState } from "../api/generated";
import { Button } from "../design/Button";
import { Refusal } from "../design/states";
import { useRead, useRequest } from "../state/queries";

type Props = {
  error: unknown;
  target: string | undefined;
  retry(): void;
  /** What follows the human's trust. */
  verb?: string;
};

/** Why starting work was refused. If it was for want of trust, asks for that and starts again. */
export function StartRefusal(props: Props) {
  const { code, message, hint } = explain(props.error);
  if (code !== "untrusted") return <Refusal error={props.error} />;
  // The hint names a pipeline's or a sandbox's file; for the project's own commands it names none.
  const file = hint.match(/^[^`]*`coppice trust ([^`]+)`/)?.[1];
  return <Ask key={message} file={file} {...props} />;
}

function Ask({ error, target, retry, file, verb = "start" }: Props & { file?: string }) {
  // Read afresh, and then held still: the decision must cover the lines that were on screen.
  const still = { version: "trust", gcTime: 0, meta: { still: true } };
  const ofProject = useRead("settings", { target }, { ...still, enabled: !file });
  const ofFile = useRead("file_trust", { file: file ?? "" }, { ...still, enabled: !!file });
  const [read, trust] = file ? [ofFile, ofFile.data] : [ofProject, ofProject.data?.trust];
  const deciding = useRequest("trust", () => retry());
  if (read.isPending) return null;
  if (!trust || trust.trusted) return <Refusal error={read.error ?? error} />;
  const decide = (trusted: boolean) => () => deciding.mutate({ fingerprint: trust.fingerprint, trusted });
  return (
    <div className="trust stack" role="alert">
      <p className="row">
        <ShieldQuestion data-tone="amber" />
        <b className="verbatim">
          {file ? `${file} asks to do this on your machine` : "This repository asks to run commands on your machine"}
        </b>
      </p>
      <Asks of={trust} />
      <Refusal error={deciding.error} />
      <div className="row">
        <span className="grow muted small">You are asked again if this changes.</span>
        {!file && (
          <Button disabled={deciding.isPending} onClick={decide(false)}>
            Go on without
          </Button>
        )}
        <Button kind="primary" disabled={deciding.isPending} onClick={decide(true)}>
          Trust and {verb}
        </Button>
      </div>
    </div>
  );
}

export const Asks = ({ of: { asks } }: { of: TrustState }) => (
  <ul className="commands">
    {[...new Set(asks)].map((line) => (
      <li key={line} className="mono verbatim">
        {line}
      </li>
    ))}
  </ul>
);
