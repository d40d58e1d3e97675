import "./settings.css";
import { Tabs } from "radix-ui";
import { useState } from "react";
import { useCommands } from "../commands/registry";
import { Pending } from "../design/states";
import { Hosts } from "../hosts/Hosts";
import { HostTag } from "../hosts/standing";
import { useRead } from "../state/queries";
import { useHost } from "../state/remembered";
import { Agents } from "./Agents";
import { Devices } from "./Devices";
import { General } from "./General";
import { Health } from "./Health";
import { Project } from "./Project";
import { Sandboxes } from "./Sandboxes";
import { Storage } from "./Storage";

const PAGES = ["Project", "Agents", "Sandboxes", "General", "Storage", "Health", "Hosts", "Devices"];

export default function SettingsView() {
  const [page, setPage] = useState("Project");
  const host = useHost();
  const read = useRead("settings", {});
  useCommands(
    PAGES.map((name, index) => ({
      label: `${name} settings`,
      group: "Go to",
      key: `${index + 1}`,
      run: () => setPage(name),
    })),
  );

  function content() {
    if (page === "Hosts") return <Hosts />;
    if (page === "Storage") return <Storage />;
    if (page === "Health") return <Health />;
    // Values from before the file was broken would be a lie.
    if (!read.data || read.error) return <Pending read={read} what="the settings" />;
    const Page = { Project, Agents, Sandboxes, Devices }[page] ?? General;
    return <Page settings={read.data} />;
  }

  return (
    <Tabs.Root className="pane" value={page} onValueChange={setPage}>
      <header className="bar settings-bar">
        <h1>Settings</h1>
        <Tabs.List className="segments" aria-label="Settings">
          {PAGES.map((name) => (
            <Tabs.Trigger key={name} value={name}>
              {name}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {page !== "Hosts" && <HostTag host={host} />}
      </header>
      <Tabs.Content key={page} className="scroll" value={page}>
        <div className="settings">{content()}</div>
      </Tabs.Content>
    </Tabs.Root>
  );
}
