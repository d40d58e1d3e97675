// What a view shows in place of its content: nothing yet, not yet, or not possible.

import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { explain } from "../api/errors";
import { Button } from "./Button";

/** The engine's messages put commands and names in backticks. */
export const Prose = ({ text }: { text: string }) =>
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one string have no other identity
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

type EmptyProps = { icon: LucideIcon; title: string; text?: string | null; children?: ReactNode };

export function Empty({ icon: Icon, title, text, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {text && (
        <p>
          <Prose text={text} />
        </p>
      )}
      {children && <div className="row">{children}</div>}
    </div>
  );
}

export const Loading = ({ what }: { what: string }) => (
  <div className="empty loading" role="status">
    <p>Loading {what}…</p>
  </div>
);

export function Failed({ error, retry, children }: { error: unknown; retry(): void; children?: ReactNode }) {
  const { message, hint } = explain(error);
  return (
    <div className="pane" role="alert">
      <Empty icon={CircleAlert} title={message} text={hint}>
        <Button onClick={() => retry()}>Try again</Button>
        {children}
      </Empty>
    </div>
  );
}

/** Stands in for a read that has no reply yet. */
export const Pending = ({ read, what }: { read: { error: unknown; refetch(): void }; what: string }) =>
  read.error ? <Failed error={read.error} retry={read.refetch} /> : <Loading what={what} />;

type NoticeProps = {
  title: string;
  text?: ReactNode;
  error?: boolean;
  /** A fact that asks for nothing. */
  calm?: boolean;
  children?: ReactNode;
};

export function Notice({ title, text, error, calm, children }: NoticeProps) {
  const Icon = error ? CircleAlert : calm ? Info : TriangleAlert;
  return (
    <div className={error ? "notice error" : calm ? "notice calm" : "notice"} role={error ? "alert" : "status"}>
      <Icon />
      <div className="grow verbatim">
        <p>
          <Prose text={title} />
        </p>
        {text && <p className="muted small">{typeof text === "string" ? <Prose text={text} /> : text}</p>}
      </div>
      {children}
    </div>
  );
}

export function Refusal({ error }: { error: unknown }) {
  if (!error) return null;
  const { message, hint } = explain(error);
  return <Notice error title={message} text={hint} />;
}

/** Holds a part that loads lazily or may throw, so that the rest of the window carries on. */
export class Boundary extends Component<{ what: string; children: ReactNode }, { error: unknown }> {
  state = { error: null };

  static getDerivedStateFromError = (error: unknown) => ({ error });

  render() {
    if (this.state.error) return <Failed error={this.state.error} retry={() => this.setState({ error: null })} />;
    return <Suspense fallback={<Loading what={this.props.what} />}>{this.props.children}</Suspense>;
  }
}
