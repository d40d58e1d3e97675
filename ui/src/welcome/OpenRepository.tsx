import { useMutation } from "@tanstack/react-query";
import { FolderGit2, FolderOpen } from "lucide-react";
import { useEffect, useState } from "react";
import { call, isDesktop, pickFolder } from "../api/backend";
import { type Machine, placeOf } from "../api/place";
import { Button } from "../design/Button";
import { Form, Input, Select } from "../design/fields";
import { Refusal } from "../design/states";
import { HostTag, HostTrouble } from "../hosts/standing";
import { useProjects } from "../state/projects";
import { showProject } from "../state/remembered";
import { useSession } from "../state/session";

export type Props = {
  home: string | null;
  /** A repository to open at once, as if it had been typed. */
  asked: string | null;
  onAsked(): void;
};

export function OpenRepository({ home, asked, onAsked }: Props) {
  const [path, setPath] = useState(asked ?? "");
  const projects = useProjects();
  const hosts = useSession((now) => now.hosts) ?? [];
  const chosen = useSession((now) => now.hosts?.find(({ name }) => name === now.openOn));
  const host = chosen?.name ?? null;
  const expand = (folder: string) => folder.replace(/^~(?=\/|$)/, () => home ?? "~");
  const { mutate, ...opening } = useMutation({
    // A host's engine knows its own home.
    async mutationFn([host, folder]: [Machine, string]) {
      const project = await call("open_project", {}, placeOf(host, host === null ? expand(folder) : folder));
      return placeOf(host, project.path);
    },
  });
  // Given here, a late reply from a slow host does not replace what was opened meanwhile.
  const open = (host: Machine, folder: string) => mutate([host, folder], { onSuccess: (place) => showProject(place) });

  useEffect(() => {
    if (!asked) return;
    open(null, asked);
    onAsked();
  });

  async function browse() {
    const picked = await pickFolder("Open a git repository", expand(path.trim() || "~"));
    if (!picked) return;
    setPath(picked);
    open(null, picked);
  }

  function choose(name: string) {
    opening.reset();
    useSession.setState({ openOn: name || null });
  }

  const folder = path.trim() || (chosen?.settings.repo ?? "");
  const ready = folder !== "" && !opening.isPending && !chosen?.away;
  return (
    <section className="card stack">
      <div className="row">
        <h2 className="grow">Open a repository</h2>
        {hosts.length > 0 && (
          // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
          <label className="row machine">
            <span className="muted">On</span>
            <Select value={host ?? ""} onText={choose}>
              <option value="">This machine</option>
              {hosts.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </label>
        )}
      </div>
      <Form className="row" ready={ready} onSend={() => open(host, folder)}>
        <Input
          aria-label="Repository path"
          placeholder={chosen ? (chosen.settings.repo ?? `A path on ${host}, such as ~/shop`) : "~/code/shop"}
          value={path}
          onText={setPath}
        />
        <Button kind={chosen || !isDesktop ? "primary" : "plain"} type="submit" disabled={!ready}>
          {chosen && opening.isPending ? "Opening…" : "Open"}
        </Button>
        {!chosen && isDesktop && (
          <Button kind="primary" icon={FolderOpen} onClick={browse}>
            Choose folder…
          </Button>
        )}
      </Form>
      {chosen?.away ? <HostTrouble host={chosen.name} /> : <Refusal error={opening.error} />}
      {projects.length > 0 && (
        <nav className="recent" aria-label="Recent projects">
          {projects.map(({ place, host, name, path }) => (
            <button key={place} type="button" className="item" onClick={() => open(host, path)}>
              <FolderGit2 data-tone="grey" />
              <span className="figure">{name}</span>
              {host === null && hosts.length > 0 ? <span className="tag">This machine</span> : <HostTag host={host} />}
              <span className="grow clip muted small">{path}</span>
            </button>
          ))}
        </nav>
      )}
    </section>
  );
}
