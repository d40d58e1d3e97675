import "./markdown.css";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { openLink } from "../api/backend";
import { complain } from "../state/queries";

const components: Components = {
  a: ({ href = "", children }) => (
    <a
      href={href}
      title={href}
      onClick={(event) => {
        event.preventDefault();
        openLink(href).catch(complain);
      }}
    >
      {children}
    </a>
  ),
  // Fetching an image would tell its server that the text was read.
  img: ({ alt }) => <span className="muted">[image{alt && `: ${alt}`}]</span>,
};

/** HTML in the text is shown, never interpreted. */
export default function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
