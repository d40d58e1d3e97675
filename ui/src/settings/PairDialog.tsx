// Makes a key for one device, and shows it once.

import { useMutation } from "@tanstack/react-query";
import { CircleCheck, Copy } from "lucide-react";
import { lazy, useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { call, isDesktop } from "../api/backend";
import type { Devices, Pairing } from "../api/generated";
import { Button } from "../design/Button";
import { Field, Form, Input, Select } from "../design/fields";
import { Modal } from "../design/overlays";
import { Boundary, Empty, Notice, Refusal } from "../design/states";
import { complain, queries } from "../state/queries";
import { useRemembered } from "../state/remembered";
import { addresses, isLoopback } from "./addresses";

const QrCode = lazy(() => import("./QrCode"));

type Props = { hosts: string[]; devices: Devices; onClose(): void };

export const NotServing = () => (
  <Notice title="No browser can connect yet" text="Run `coppice web` in a terminal, and leave it running." />
);

async function revokeIfUnused(id: number, repo: string | null) {
  const { devices } = await call("devices", {}, repo);
  if (!devices.some((device) => device.id === id && device.last_seen_at === null)) return;
  await call("revoke_device", { id }, repo);
  await queries.invalidateQueries({ queryKey: ["devices"] });
  toast("The link was not used, so it no longer works");
}

export function PairDialog({ hosts, devices, onClose }: Props) {
  const repo = useRemembered((now) => now.repo);
  const [name, setName] = useState("Phone");
  const made = useRef<Promise<Pairing | null>>(null);
  const pairing = useMutation({
    mutationFn() {
      const reply = call("pair_device", { name: name.trim() }, repo);
      made.current = reply.catch(() => null);
      return reply;
    },
    gcTime: 0,
  });
  // However the dialog goes, even before its key has come, an unused key goes with it.
  useEffect(
    () => () => void made.current?.then((made) => made && revokeIfUnused(made.device.id, repo)).catch(complain),
    [repo],
  );

  const ready = name.trim() !== "" && !pairing.isPending;
  const paired = devices.devices.find(({ id, last_seen_at }) => id === pairing.data?.device.id && last_seen_at);
  return (
    <Modal title="Pair a device" onClose={onClose}>
      {paired ? (
        <div className="pane" role="status">
          <Empty icon={CircleCheck} title={`${paired.name} is paired`} text="It stays paired until you revoke it.">
            <Button kind="primary" onClick={onClose}>
              Close
            </Button>
          </Empty>
        </div>
      ) : pairing.data ? (
        <Invitation secret={pairing.data.key} hosts={hosts} port={devices.port} />
      ) : (
        <Form className="modal-body stack" ready={ready} onSend={pairing.mutate}>
          <Field label="Name of the device">
            <Input autoFocus value={name} onText={setName} onFocus={({ target }) => target.select()} />
          </Field>
          <Refusal error={pairing.error} />
          <div className="row">
            <p className="grow muted small">A paired device can do all that you can here, and open a shell.</p>
            <Button kind="primary" type="submit" disabled={!ready}>
              Show the code
            </Button>
          </div>
        </Form>
      )}
    </Modal>
  );
}

function Invitation({ secret, hosts, port }: { secret: string; hosts: string[]; port: number | null }) {
  const choices = addresses(hosts, port, isDesktop ? null : location.origin);
  const [chosen, setChosen] = useState<string>();
  const field = useRef<HTMLInputElement>(null);
  const address = chosen ?? choices[0] ?? "";
  const link = `${address}/#${secret}`;
  function copy() {
    field.current?.select();
    // The clipboard API needs HTTPS, and a tunnel may not have it.
    toast(document.execCommand("copy") ? "Copied the link" : "The link is selected. Copy it yourself.");
  }
  return (
    <div className="modal-body scroll stack">
      {port === null && <NotServing />}
      <div className="invitation">
        <div className="qr">
          <Boundary what="the code">
            <QrCode text={link} />
          </Boundary>
        </div>
        <div className="stack">
          <p>Scan the code with the device’s camera, or open the link on it.</p>
          <Field label="Address">
            <Select autoFocus value={address} onText={setChosen}>
              {choices.map((choice) => (
                <option key={choice}>{choice}</option>
              ))}
            </Select>
          </Field>
          <div className="row">
            <input ref={field} className="input mono" aria-label="Pairing link" readOnly value={link} />
            <Button icon={Copy} onClick={copy}>
              Copy
            </Button>
          </div>
          <p className="muted small">
            Whoever has the link can act as you. If you close this before it is used, it stops working.
          </p>
        </div>
      </div>
      {isLoopback(address) && (
        <Notice
          calm
          title="This address works only on this machine, or through an SSH tunnel"
          text="For a phone, first add your tunnel’s name under Allowed host names."
        />
      )}
    </div>
  );
}
