import "./inbox.css";
import { Prose } from "../design/states";

/** The error is at the end of a log. */
function showEnd(log: HTMLElement | null) {
  if (log) log.scrollTop = log.scrollHeight;
}

/** What Coppice says of a failure: one sentence, and then the end of a program's output. */
export function Report({ text }: { text: string }) {
  const [sentence = "", ...rest] = text.split("\n");
  const output = rest.join("\n").replace(/^\n+/, "");
  return (
    <>
      <p className="verbatim">
        <Prose text={sentence} />
      </p>
      {output && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <pre ref={showEnd} className="report-output" tabIndex={0}>
          {output}
        </pre>
      )}
    </>
  );
}

const TONES: Record<string, string> = { "+": "green", "-": "red" };

/** What an agent asks to be allowed: one line, and then what it would write or run. */
export function Request({ text }: { text: string }) {
  const [first = "", ...rest] = text.split("\n");
  const content = rest.join("\n").replace(/^\n+/, "");
  return (
    <>
      <p className="verbatim">{first}</p>
      {content && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <pre className="report-output request" tabIndex={0}>
          {content.split("\n").map((line, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: an item's text never changes
            <span key={index} data-tone={TONES[line.charAt(0)]}>{`${line}\n`}</span>
          ))}
        </pre>
      )}
    </>
  );
}
