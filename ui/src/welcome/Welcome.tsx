import "./welcome.css";
import { useMutation } from "@tanstack/react-query";
import { FlaskConical, FolderGit2, FolderOpen } from "lucide-react";
import { useEffect, useState } from "react";
import logo from "../../../src-tauri/icons/icon.svg";
import { call, pickFolder } from "../api/tauri";
import { Button } from "../design/Button";
import { Form, Input } from "../design/fields";
import { Refusal } from "../design/states";
import { useRead, useRequest } from "../state/queries";
import { showProject } from "../state/remembered";
import { Agents } from "./Agents";

type Props = {
  home: string | null;
  /** A repository to open at once, as if it had been typed. */
  asked: string | null;
  onAsked(): void;
};

export function Welcome({ home, asked, onAsked }: Props) {
  const [path, setPath] = useState(asked ?? "");
  const projects = useRead("projects", {}).data ?? [];
  const sample = useRequest("sample", (project) => showProject(project.path));
  const expand = (folder: string) => folder.replace(/^~(?=\/|$)/, () => home ?? "~");
  const { mutate: open, ...opening } = useMutation({
    mutationFn: (folder: string) => call("open_project", {}, expand(folder)),
    onSuccess: (project) => showProject(project.path),
  });

  useEffect(() => {
    if (!asked) return;
    open(asked);
    onAsked();
  }, [asked, open, onAsked]);

  async function browse() {
    const picked = await pickFolder("Open a git repository", expand(path.trim() || "~"));
    if (!picked) return;
    setPath(picked);
    open(picked);
  }

  const ready = path.trim() !== "" && !opening.isPending;
  return (
    <main className="scroll welcome">
      <div className="welcome-page">
        <header className="row">
          <img src={logo} alt="" width={52} height={52} />
          <div>
            <h1>Coppice</h1>
            <p className="muted">Many coding agents at once, each in its own worktree. You approve what lands.</p>
          </div>
        </header>

        <section className="card stack">
          <h2>Open a repository</h2>
          <Form className="row" ready={ready} onSend={() => open(path.trim())}>
            <Input aria-label="Repository path" placeholder="~/code/shop" value={path} onText={setPath} />
            <Button type="submit" disabled={!ready}>
              Open
            </Button>
            <Button kind="primary" icon={FolderOpen} onClick={browse}>
              Choose folder…
            </Button>
          </Form>
          <Refusal error={opening.error} />
          {projects.length > 0 && (
            <nav className="recent" aria-label="Recent projects">
              {projects.map(({ id, name, path }) => (
                <button key={id} type="button" className="item" onClick={() => open(path)}>
                  <FolderGit2 data-tone="grey" />
                  <span className="figure">{name}</span>
                  <span className="grow clip muted small">{path}</span>
                </button>
              ))}
            </nav>
          )}
        </section>

        <section className="card stack">
          <div className="row">
            <div className="grow">
              <h2>Just looking?</h2>
              <p className="muted">
                The sample uses a scripted agent, not a model, so it needs no account. Its terminals and git are real.
              </p>
            </div>
            <Button icon={FlaskConical} disabled={sample.isPending} onClick={() => sample.mutate({})}>
              Try the sample project
            </Button>
          </div>
          <Refusal error={sample.error} />
        </section>

        <Agents />
      </div>
    </main>
  );
}
