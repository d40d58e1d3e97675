import "./inbox.css";
import { Prose } from "../design/states";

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
        <pre className="report-output" tabIndex={0}>
          {output}
        </pre>
      )}
    </>
  );
}
