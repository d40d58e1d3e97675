// How the human hears that they are needed while they look elsewhere.

import { useState } from "react";
import { isDesktop } from "../api/backend";
import type { Settings } from "../api/generated";
import { Button } from "../design/Button";
import { usePhone } from "../phone/size";
import { Group, Row, TextSetting } from "./rows";
import { joinWords, splitWords } from "./words";

export function Notifications({ settings }: { settings: Settings }) {
  const isPhone = usePhone();
  return (
    <Group title="Notifications">
      <TextSetting
        at={["notify"]}
        label="Notify command"
        detail="Runs when something needs you, so that ntfy or Slack can reach you. The text is its standard input, and replaces a word that is just `{text}`"
        placeholder="curl -s --data-binary @- https://ntfy.sh/TOPIC"
        parse={splitWords}
        value={joinWords(settings.notify)}
      />
      {!isDesktop && !isPhone && isSecureContext && "Notification" in window && <InBrowser />}
    </Group>
  );
}

function InBrowser() {
  const [permission, setPermission] = useState(Notification.permission);
  return (
    <Row label="In this browser" detail="While this tab is open and you are elsewhere">
      {() =>
        permission === "default" ? (
          <Button onClick={() => Notification.requestPermission().then(setPermission)}>Allow notifications</Button>
        ) : (
          <span className="muted">{permission === "granted" ? "On" : "Blocked in the browser’s settings"}</span>
        )
      }
    </Row>
  );
}
