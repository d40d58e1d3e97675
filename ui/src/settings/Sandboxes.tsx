import { useMutation } from "@tanstack/react-query";
import { Box, ChevronRight, Plus } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import type { Sandbox, Settings } from "../api/generated";
import { Button } from "../design/Button";
import { Field, Form, Input } from "../design/fields";
import { plural } from "../design/figures";
import { Notice, Refusal } from "../design/states";
import { act } from "../state/queries";
import { Environment } from "./Environment";
import { readMounts, writeMounts } from "./mounts";
import { ChoiceSetting, Group, store, TextSetting, whole } from "./rows";
import { joinWords, splitWords } from "./words";

const ENGINES = {
  "": "Automatic",
  bubblewrap: "bubblewrap",
  seatbelt: "seatbelt",
  podman: "podman",
  docker: "docker",
  kubernetes: "kubernetes",
};
const isTrue = (text: string) => text === "true";
const decimal = (text: string) => (Number.isFinite(Number(text)) ? Number(text) : text);

export function Sandboxes({ settings: { sandboxes } }: { settings: Settings }) {
  return (
    <Group
      title="Sandboxes"
      text="A sandbox limits what an agent and its checks can reach. Choose one as you start work."
    >
      {Object.entries(sandboxes).map(([name, sandbox]) => (
        <Editor key={name} name={name} sandbox={sandbox} />
      ))}
      <AddSandbox taken={Object.keys(sandboxes)} />
    </Group>
  );
}

function Editor({ name, sandbox }: { name: string; sandbox: Sandbox }) {
  const { engine, image, network, network_mode, memory, cpus, pids, gpu, timeout_s, tools, mcps, mounts, env } =
    sandbox;
  const { context, namespace, secrets } = sandbox;
  const key = ["sandboxes", name];
  const setting = (field: keyof Sandbox, label: string, value: string | number | boolean | undefined) => ({
    at: [...key, field],
    label,
    value: String(value ?? ""),
  });
  const isPod = engine === "kubernetes";
  // What the engine would refuse is hidden, unless it is set and so has to be cleared.
  const isShown = (applies: boolean, value: unknown) => applies || value !== undefined;
  const container = isPod ? undefined : "Needs podman or docker";
  const offline = network === false || network_mode === "none";
  const shared = !offline && (network_mode === "host" || engine === "seatbelt");
  const namedNetwork = offline || network_mode === "host" ? undefined : network_mode;
  const needsContainer = [image, memory, cpus, pids, namedNetwork].some((value) => value !== undefined);
  const summary = [
    engine ?? (needsContainer ? "podman or docker" : "automatic engine"),
    image,
    namespace && `namespace ${namespace}`,
    offline && "no network",
    shared && "your network",
    namedNetwork && `network ${namedNetwork}`,
    memory,
    cpus && plural(cpus, "CPU"),
    mounts?.length && plural(mounts.length, "mount"),
  ];
  async function remove() {
    if ((await act("set_setting", { key, value: null })) === undefined) return;
    // A mount's unset fields arrive as nulls, which TOML cannot hold.
    const value = { ...sandbox, mounts: mounts && readMounts(writeMounts(mounts)) };
    const onClick = () => act("set_setting", { key, value });
    toast(`Removed the sandbox ${name}`, { action: { label: "Undo", onClick }, duration: 10_000 });
  }
  return (
    <details className="agent sandbox" aria-label={name}>
      <summary className="row">
        <Box data-tone="grey" />
        <span className="figure">{name}</span>
        <span className="grow clip muted small">{summary.filter(Boolean).join(" · ")}</span>
        <ChevronRight data-tone="grey" />
      </summary>
      {(engine === "bubblewrap" || engine === "seatbelt") && needsContainer && (
        <Notice
          title={`${engine} has no image or named network, and cannot limit memory, CPUs or processes.`}
          text="Choose another engine."
        />
      )}
      <ChoiceSetting {...setting("engine", "Engine", engine)} choices={ENGINES} />
      {isShown(isPod, context) && (
        <TextSetting {...setting("context", "Context", context)} placeholder="kubectl’s current one" />
      )}
      {isShown(isPod, namespace) && (
        <TextSetting {...setting("namespace", "Namespace", namespace)} placeholder="The context’s own" />
      )}
      {isShown(isPod, secrets) && (
        <TextSetting
          {...setting("secrets", "Secrets", joinWords(secrets ?? []))}
          detail="Their keys become variables"
          placeholder="None"
          parse={splitWords}
        />
      )}
      {isShown(!isPod, network) && (
        <ChoiceSetting
          {...setting("network", "Network", network ?? true)}
          detail="A built-in agent needs it for its model"
          choices={{ true: "Allowed", false: "None" }}
          parse={isTrue}
        />
      )}
      {isShown(!isPod, network_mode) && (
        <TextSetting
          {...setting("network_mode", "Network mode", network_mode)}
          detail="`host` shares yours, local services included. Other names need podman or docker"
          placeholder="Its own, except with seatbelt"
        />
      )}
      {isShown(!isPod, mounts) && (
        <TextSetting
          {...setting("mounts", "Mounts", writeMounts(mounts ?? []))}
          detail="`HOST[:INSIDE][:rw]`, with spaces between"
          placeholder="None"
          parse={readMounts}
        />
      )}
      <TextSetting {...setting("image", "Image", image)} detail={container} placeholder={isPod ? "Required" : "None"} />
      <TextSetting {...setting("memory", "Memory", memory)} detail={container} placeholder="No limit, or such as 2g" />
      <TextSetting {...setting("cpus", "CPUs", cpus)} detail={container} placeholder="No limit" parse={decimal} />
      {isShown(!isPod, pids) && (
        <TextSetting {...setting("pids", "Processes", pids)} detail={container} placeholder="No limit" parse={whole} />
      )}
      <ChoiceSetting
        {...setting("gpu", "GPU", gpu ?? false)}
        choices={{ false: "None", true: "Allowed" }}
        parse={isTrue}
      />
      <ChoiceSetting
        {...setting("unattended", "Permission prompts", sandbox.unattended ?? false)}
        choices={{ false: "As in the agent’s settings", true: isPod ? "Off" : "Off, with your toolchains and caches" }}
        parse={isTrue}
      />
      <TextSetting
        {...setting("timeout_s", "Timeout", timeout_s)}
        detail="In seconds"
        placeholder="None"
        parse={whole}
      />
      <TextSetting
        {...setting("tools", "Tools", tools?.length === 0 ? "none" : joinWords(tools ?? []))}
        detail="The only ones that Claude Code gets, or `none`"
        placeholder="All"
        parse={(text) => (text.toLowerCase() === "none" ? [] : splitWords(text))}
      />
      <TextSetting
        {...setting("mcps", "MCP servers", joinWords(mcps ?? []))}
        detail="Those of yours that it gets"
        placeholder="None"
        parse={splitWords}
      />
      <Environment at={[...key, "env"]} env={env ?? {}} />
      <div className="setting-note">
        <Button onClick={remove}>Remove {name}</Button>
      </div>
    </details>
  );
}

function AddSandbox({ taken }: { taken: string[] }) {
  const [typed, setName] = useState("");
  const name = typed.trim();
  const adding = useMutation({ mutationFn: () => store(["sandboxes", name], {}), onSuccess: () => setName("") });
  const exists = taken.includes(name) && !adding.isPending;
  const ready = name !== "" && !exists && !adding.isPending;
  return (
    <Form className="setting-note stack" ready={ready} onSend={adding.mutate}>
      <div className="composer">
        <Field label="New sandbox">
          <Input placeholder="A name, such as offline" value={typed} onText={setName} />
        </Field>
        <Button type="submit" icon={Plus} disabled={!ready}>
          Add sandbox
        </Button>
      </div>
      {exists && <p data-tone="amber">There is a sandbox called {name} already. Edit it above.</p>}
      <Refusal error={adding.error} />
    </Form>
  );
}
