// The list of remote hosts, as a page of the settings and as a dialog that needs no project.

import { Pencil, Plus, Server, Trash2 } from "lucide-react";
import { useState } from "react";
import { type Host, isDesktop } from "../api/backend";
import { Button, IconButton } from "../design/Button";
import { Modal } from "../design/overlays";
import { Empty, Notice, Refusal } from "../design/states";
import { joinWords } from "../settings/words";
import { complain } from "../state/queries";
import { showProject } from "../state/remembered";
import { closeDialog, useSession } from "../state/session";
import { HostForm, storeHost } from "./HostForm";
import { describe, HostTrouble } from "./standing";

export const HostsDialog = () => (
  <Modal title="Remote hosts" onClose={closeDialog}>
    <div className="modal-body scroll">
      <Hosts />
    </div>
  </Modal>
);

export function Hosts() {
  if (isDesktop) return <HostList />;
  const text =
    "Run `coppice web` on the other machine, and open it in a tab of its own. The desktop window shows all hosts together.";
  return <Empty icon={Server} title="A browser shows one machine" text={text} />;
}

function HostList() {
  const hosts = useSession((now) => now.hosts) ?? [];
  const problem = useSession((now) => now.hostsProblem);
  const [editing, setEditing] = useState<string>();
  const [adding, setAdding] = useState(false);
  // A toast's Undo cannot be reached from inside a dialog.
  const [removed, setRemoved] = useState<Host>();
  const taken = hosts.map(({ name }) => name);
  const remove = (host: Host) => storeHost(host.name, null).then(() => setRemoved(host), complain);
  const showsForm = adding || hosts.length === 0;
  return (
    <div className="stack">
      <p className="muted small">
        A host is another machine with <code>coppice</code> on its <code>PATH</code>. Its agents run there, and go on
        while this one sleeps. This list is kept on this machine.
      </p>
      <Refusal error={problem} />
      {removed && !taken.includes(removed.name) && (
        <Notice calm title={`Removed ${removed.name}. Work there carries on.`}>
          <Button onClick={() => storeHost(removed.name, removed.settings).catch(complain)}>Undo</Button>
        </Notice>
      )}
      <div className="hosts">
        {hosts.map((host) =>
          host.name === editing ? (
            <HostForm key={host.name} host={host} taken={taken} onDone={() => setEditing(undefined)} />
          ) : (
            <HostRow key={host.name} host={host} onEdit={() => setEditing(host.name)} onRemove={() => remove(host)} />
          ),
        )}
        {showsForm && <HostForm taken={taken} onDone={() => setAdding(false)} />}
      </div>
      {!showsForm && (
        <div>
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Add a host
          </Button>
        </div>
      )}
    </div>
  );
}

function HostRow({ host, onEdit, onRemove }: { host: Host; onEdit(): void; onRemove(): void }) {
  const { label, tone } = describe(host);
  const command = joinWords(host.settings.command);
  function open() {
    useSession.setState({ openOn: host.name, dialog: null });
    showProject(null);
  }
  return (
    <section className="host stack" aria-label={host.name}>
      <div className="row">
        <Server data-tone="grey" />
        <div className="grow">
          <p className="row">
            <b className="clip">{host.name}</b>
            <span className="small" data-tone={tone} role="status">
              {label}
            </span>
          </p>
          <p className="clip mono muted small" title={command}>
            {command}
          </p>
        </div>
        {tone === "green" && <Button onClick={open}>Open a repository…</Button>}
        <IconButton icon={Pencil} label={`Edit ${host.name}`} onClick={onEdit} />
        <IconButton icon={Trash2} label={`Remove ${host.name}`} onClick={onRemove} />
      </div>
      <HostTrouble host={host.name} />
    </section>
  );
}
