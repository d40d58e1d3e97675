// The browsers that may use Coppice, and the names that they may reach it by.

import { useMutation } from "@tanstack/react-query";
import { Plus, QrCode, Smartphone, Trash2 } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import type { Device, Settings } from "../api/generated";
import { Button, IconButton } from "../design/Button";
import { Form, Input } from "../design/fields";
import { Elapsed } from "../design/figures";
import { Pending, Refusal } from "../design/states";
import { useRead, useRequest } from "../state/queries";
import { hostIn } from "./addresses";
import { Notifications } from "./Notifications";
import { NotServing, PairDialog } from "./PairDialog";
import { Group, store } from "./rows";

/** The engine sends no news when a device is seen, or when `coppice web` ends. */
const LOOK_AGAIN_MS = 2000;

export function Devices({ settings }: { settings: Settings }) {
  const read = useRead("devices", {}, { refetchInterval: LOOK_AGAIN_MS });
  const [isPairing, setPairing] = useState(false);
  if (!read.data) return <Pending read={read} what="the devices" />;
  const { devices, port } = read.data;
  return (
    <>
      <Group title="Paired devices" text="Answer and review from your phone, or from any browser.">
        {port === null && (
          <div className="setting-note">
            <NotServing />
          </div>
        )}
        {devices.map((device) => (
          <Paired key={device.id} device={device} onRevoked={read.refetch} />
        ))}
        <div className="setting-note row">
          <p className="grow muted">
            {devices.length === 0 && "No device is paired. "}
            {port !== null && `Coppice is served on port ${port}, to this machine only.`}
          </p>
          <Button kind="primary" icon={QrCode} onClick={() => setPairing(true)}>
            Pair a device
          </Button>
        </div>
      </Group>
      <HostNames hosts={settings.web_hosts} />
      <Notifications settings={settings} />
      {isPairing && <PairDialog hosts={settings.web_hosts} devices={read.data} onClose={() => setPairing(false)} />}
    </>
  );
}

function Paired({ device: { id, name, last_seen_at }, onRevoked }: { device: Device; onRevoked(): void }) {
  const [isAsking, setAsking] = useState(false);
  const revoking = useRequest("revoke_device", () => {
    toast(`Revoked ${name}`);
    onRevoked();
  });
  return (
    <div className="setting-note stack device">
      <div className="row">
        <Smartphone data-tone="grey" />
        <div className="grow">
          <p className="clip">{name}</p>
          <p className="muted small">
            {last_seen_at === null ? (
              "Never connected"
            ) : (
              <>
                Last seen <Elapsed key={last_seen_at} since={last_seen_at} /> ago
              </>
            )}
          </p>
        </div>
        <Button aria-label={isAsking ? `Keep ${name}` : `Revoke ${name}`} onClick={() => setAsking(!isAsking)}>
          {isAsking ? "Keep" : "Revoke…"}
        </Button>
      </div>
      {isAsking && (
        <div className="row" role="alert">
          <p className="grow">It will be disconnected, and must be paired again to come back.</p>
          <Button kind="primary" disabled={revoking.isPending} onClick={() => revoking.mutate({ id })}>
            Revoke
          </Button>
        </div>
      )}
      <Refusal error={revoking.error} />
    </div>
  );
}

function HostNames({ hosts }: { hosts: string[] }) {
  const [typed, setTyped] = useState("");
  const host = hostIn(typed);
  const saving = useMutation({ mutationFn: (all: string[]) => store(["web_hosts"], all.length > 0 ? all : null) });
  const exists = hosts.includes(host) && !saving.isPending;
  const ready = host !== "" && !exists && !saving.isPending;
  const add = () => saving.mutate([...hosts, host], { onSuccess: () => setTyped((now) => (now === typed ? "" : now)) });
  return (
    <Group
      title="Allowed host names"
      text="A phone comes through your own tunnel, such as `tailscale serve --bg 7420`. Add the name that the tunnel gives this machine. Any other name is refused."
    >
      <div className="setting-note variables">
        {[...new Set(hosts)].map((name) => (
          <div key={name} className="row writable">
            <code className="grow verbatim">{name}</code>
            <IconButton
              icon={Trash2}
              label={`Remove ${name}`}
              disabled={saving.isPending}
              onClick={() => saving.mutate(hosts.filter((other) => other !== name))}
            />
          </div>
        ))}
        <Form className="row" ready={ready} onSend={add}>
          <Input
            className="input mono grow"
            aria-label="New host name"
            autoCapitalize="none"
            placeholder="Such as desk.tail1234.ts.net"
            value={typed}
            onText={setTyped}
          />
          <Button type="submit" icon={Plus} aria-label="Add the host name" disabled={!ready}>
            Add
          </Button>
        </Form>
        {exists && <p data-tone="amber">{host} is there already.</p>}
        <Refusal error={saving.error} />
      </div>
    </Group>
  );
}
