import { lazy, Suspense } from "react";

const Markdown = lazy(() => import("./Markdown"));

/** A few lines by an agent, which writes Markdown. They are shown as they are until that can be drawn. */
export const Words = ({ text }: { text: string }) => (
  <div className="words">
    <Suspense fallback={<p className="verbatim">{text}</p>}>
      <Markdown text={text} />
    </Suspense>
  </div>
);
