// How a host is marked, and what is said while its link is down.

import "./hosts.css";
import { Server, Unplug } from "lucide-react";
import { call, type Standing } from "../api/backend";
import { type Machine, placeOfMachine } from "../api/place";
import { Button } from "../design/Button";
import { Empty, Notice } from "../design/states";
import { showProject } from "../state/remembered";
import { openDialog, standingOf, useSession } from "../state/session";

export function describe({ connection, away }: Standing) {
  if (away?.code === "unsupported") return { label: "Other version", tone: "red" };
  if (away) return connection > 0 ? { label: "Reconnecting", tone: "amber" } : { label: "Unreachable", tone: "red" };
  return connection > 0 ? { label: "Connected", tone: "green" } : { label: "Connecting", tone: "grey" };
}

/** Any call cuts short the link's wait between tries. The outcome arrives as news of the host. */
const tryNow = (host: string) => void call("engine_status", {}, placeOfMachine(host)).catch(() => {});

export function HostTag({ host }: { host: Machine }) {
  const away = useSession((now) => standingOf(now, host)?.away);
  if (host === null) return null;
  return (
    <span
      className="tag host-tag"
      data-tone={away ? "amber" : undefined}
      title={away?.message ?? `On the host ${host}`}
    >
      {away ? <Unplug role="img" aria-label="Not connected to" /> : <Server />}
      <span className="clip">{host}</span>
    </span>
  );
}

/** Nothing while the host is reached. */
export function HostTrouble({ host }: { host: string }) {
  const away = useSession((now) => standingOf(now, host)?.away);
  if (!away) return null;
  return (
    <Notice title={away.message} text={away.hint}>
      <Button onClick={() => tryNow(host)}>Try now</Button>
    </Notice>
  );
}

/** Above a project that was read before its link dropped. */
export function LinkDown({ host }: { host: string }) {
  const away = useSession((now) => standingOf(now, host)?.away);
  if (away?.code !== "host_unreachable") return <HostTrouble host={host} />;
  return (
    <Notice
      title={`The link to ${host} is down. Reconnecting; this is what it last showed, and drafts are kept.`}
      text={`${away.message.replace(/\.$/, "")}. ${away.hint}`}
    >
      <Button onClick={() => tryNow(host)}>Try now</Button>
    </Notice>
  );
}

/** In place of a project that cannot be read yet. It never traps the human on a dead host. */
export function HostWait({ host }: { host: string }) {
  const standing = useSession((now) => standingOf(now, host));
  const listed = useSession((now) => now.hosts !== null);
  const problem = useSession((now) => now.hostsProblem);
  const missing = { message: `There is no host called ${host}`, hint: "Add it again, or open another repository." };
  const trouble = standing || !listed ? standing?.away : (problem ?? missing);
  return (
    <main className="pane">
      <div className="pane" role={trouble ? "alert" : "status"}>
        <Empty
          icon={trouble ? Unplug : Server}
          title={trouble?.message ?? `Connecting to ${host}…`}
          text={trouble?.hint}
        >
          {standing?.away && <Button onClick={() => tryNow(host)}>Try now</Button>}
          <Button onClick={() => openDialog("hosts")}>Hosts…</Button>
          <Button kind="primary" onClick={() => showProject(null)}>
            Open another repository
          </Button>
        </Empty>
      </div>
    </main>
  );
}
