import { useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleX } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { call } from "../api/backend";
import type { CheckResult, Task } from "../api/generated";
import { duration } from "../design/figures";
import { Refusal } from "../design/states";
import { useRemembered } from "../state/remembered";

export const CheckVerdict = ({
  check,
  what = "Check",
  shouldFail = false,
}: {
  check: Omit<CheckResult, "verification">;
  what?: string;
  /** It is new tests on old code. */
  shouldFail?: boolean;
}) => (
  <span className="row small">
    {check.passed ? (
      <CircleCheck data-tone={shouldFail ? "amber" : "green"} />
    ) : (
      <CircleX data-tone={shouldFail ? "green" : "red"} />
    )}
    <span className="figure">
      {what} {check.passed ? "passed" : "failed"} in{" "}
      {check.duration_ms < 1000 ? "under 1s" : duration(check.duration_ms)}
    </span>
    <code className="muted clip" title={check.command}>
      {check.command}
    </code>
  </span>
);

/** The end of a log says why it failed, and all of a long one would be slow to lay out. */
const TAIL_BYTES = 64 * 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's colour and cursor codes
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]/g;

async function readTail(repo: string | null, task: string, verification?: number) {
  const read = (offset: number) => call("read", { task, what: "check", verification, offset, limit: TAIL_BYTES }, repo);
  const first = await read(0);
  const cut = first.next !== null;
  const { text } = cut ? await read(first.total_bytes - TAIL_BYTES) : first;
  return { cut, text: text.replace(ESCAPES, "") };
}

/** The output of one verification or, without one, of whatever ran last. */
export function CheckLog({ task, verification }: { task: Task; verification?: number }) {
  const repo = useRemembered((now) => now.repo);
  const log = useQuery({
    queryKey: ["check log", repo, task.id, verification ?? task.state],
    queryFn: () => readTail(repo, task.id, verification),
  });
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (log.data && atEnd.current && box.current) box.current.scrollTop = box.current.scrollHeight;
  }, [log.data]);
  if (!log.data) return <Refusal error={log.error} />;
  return (
    <pre
      ref={box}
      className="check-log"
      role="log"
      aria-label="Check output"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        atEnd.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {log.data.cut && (
        <span className="muted">{`The last 64 KiB. For all of it: coppice read ${task.name} --check\n…`}</span>
      )}
      {log.data.text || <span className="muted">It printed nothing.</span>}
    </pre>
  );
}
