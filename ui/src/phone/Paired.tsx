// What a browser with no key sees in place of the app.

import "./paired.css";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import logo from "../../../src-tauri/icons/icon.svg";
import { pairWith } from "../api/web";
import { Button } from "../design/Button";
import { Form, Input } from "../design/fields";
import { Refusal } from "../design/states";
import { useSession } from "../state/session";

export function Paired({ children }: { children: ReactNode }) {
  return useSession((now) => now.isUnpaired) ? <HowToPair /> : children;
}

function HowToPair() {
  const [link, setLink] = useState("");
  const pairing = useMutation({ mutationFn: () => pairWith(link) });
  const ready = link.trim() !== "" && !pairing.isPending;
  return (
    <main className="unpaired">
      <div className="stack">
        <img src={logo} alt="" width={40} height={40} />
        <h1>Pair this browser</h1>
        <p className="muted">It has no key for this Coppice, or its key was revoked.</p>
        <ol className="stack">
          <li>
            In Coppice’s window, or in a browser that is paired, open <b>Settings</b>, then <b>Devices</b>.
          </li>
          <li>
            Choose <b>Pair a device</b>.
          </li>
          <li>Scan the code with this device, or paste its link below.</li>
        </ol>
        <Form className="row" ready={ready} onSend={pairing.mutate}>
          <Input
            aria-label="Pairing link"
            placeholder="Pairing link"
            autoCapitalize="none"
            value={link}
            onText={setLink}
          />
          <Button kind="primary" type="submit" disabled={!ready}>
            Pair
          </Button>
        </Form>
        <Refusal error={pairing.error} />
        <p className="muted small">
          With no window, use the link that <code>coppice web</code> prints as it starts.
        </p>
      </div>
    </main>
  );
}
