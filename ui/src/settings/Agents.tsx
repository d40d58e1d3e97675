import { useMutation } from "@tanstack/react-query";
import { ChevronRight, CircleAlert, CircleCheck, CircleDashed, Plus } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import type { AgentInfo, AgentSettings, Mode, Settings } from "../api/generated";
import { AgentProblem } from "../create/launch";
import { Button } from "../design/Button";
import { Field, Form, Input, Select } from "../design/fields";
import { Pending, Refusal } from "../design/states";
import { act, request, useRead } from "../state/queries";
import { Environment } from "./Environment";
import { ChoiceSetting, Group, Options, TextSetting } from "./rows";
import { joinWords, splitWords } from "./words";

const MODES: Record<Mode, string> = {
  interactive: "Interactive: stays open",
  print: "Print: runs once and exits",
  acp: "Agent Client Protocol",
};

export function Agents({ settings }: { settings: Settings }) {
  const read = useRead("agents", {});
  if (!read.data) return <Pending read={read} what="the agents" />;
  return (
    <>
      <Group title="Agents" text="Each is the program that you already use, with your own account.">
        <ChoiceSetting
          at={["default_agent"]}
          label="Default agent"
          detail="Used when a task names none"
          choices={Object.fromEntries(read.data.map(({ name, label }) => [name, label]))}
          value={settings.default_agent}
        />
        {read.data.map((agent) => (
          <Agent key={agent.name} agent={agent} own={settings.agents[agent.name]} />
        ))}
      </Group>
      <Group title="Add an agent" text="Any program will do. `{prompt_file}` becomes a file that holds the prompt.">
        <AddAgent taken={read.data.map(({ name }) => name)} />
      </Group>
    </>
  );
}

function Agent({ agent, own }: { agent: AgentInfo; own?: AgentSettings }) {
  const { name, label, path, problem } = agent;
  const at = (key: string) => ["agents", name, key];
  const [Icon, tone] = !path ? [CircleDashed, "grey"] : problem ? [CircleAlert, "amber"] : [CircleCheck, "green"];
  async function forget({ model, cli, ...rest }: AgentSettings) {
    const key = ["agents", name];
    if ((await act("set_setting", { key, value: null })) === undefined) return;
    async function onClick() {
      const { env, ...plain } = rest;
      await act("set_setting", { key, value: { ...plain, ...(model && { model }), ...(cli && { cli }) } });
      if (Object.keys(env).length > 0) await act("set_setting", { key: at("env"), value: env });
    }
    toast(`Removed your settings for ${label}`, { action: { label: "Undo", onClick }, duration: 10_000 });
  }
  return (
    <details className="agent" aria-label={label}>
      <summary className="row">
        <Icon data-tone={tone} />
        <span className="figure">{label}</span>
        <span className="grow clip muted small">{!path ? "Not found" : (problem?.message ?? path)}</span>
        <ChevronRight data-tone="grey" />
      </summary>
      <AgentProblem agent={agent} />
      <TextSetting
        at={at("command")}
        label="Command"
        placeholder={name}
        parse={splitWords}
        value={joinWords(own?.command ?? [])}
      />
      <TextSetting
        at={at("args")}
        label="Extra arguments"
        placeholder="None"
        parse={splitWords}
        value={joinWords(own?.args ?? [])}
      />
      <TextSetting at={at("model")} label="Model" placeholder="Agent’s default" value={own?.model ?? ""} />
      <ChoiceSetting at={at("mode")} label="Mode" choices={MODES} value={agent.mode} />
      {own && own.command.length > 0 && !own.cli && (
        <ChoiceSetting
          at={at("reports_cost")}
          label="Reports its cost"
          choices={{ false: "No", true: "Always, with coppice report --cost, so it may have a budget" }}
          parse={(text) => text === "true"}
          value={String(own.reports_cost ?? false)}
        />
      )}
      <Environment at={at("env")} env={own?.env ?? {}} />
      {own && (
        <div className="setting-note">
          <Button onClick={() => forget(own)}>Remove my settings for {label}</Button>
        </div>
      )}
    </details>
  );
}

function AddAgent({ taken }: { taken: string[] }) {
  const [typed, setName] = useState("");
  const [command, setCommand] = useState("");
  const [mode, setMode] = useState("interactive");
  const name = typed.trim();
  const adding = useMutation({
    mutationFn: async () =>
      request("set_setting", { key: ["agents", name], value: { command: splitWords(command), mode } }),
    onSuccess() {
      setName("");
      setCommand("");
    },
  });
  const exists = taken.includes(name) && !adding.isPending;
  const ready = name !== "" && command.trim() !== "" && !exists && !adding.isPending;
  return (
    <Form className="setting-note stack" ready={ready} onSend={adding.mutate}>
      <div className="row">
        <Field label="Name">
          <Input placeholder="my-agent" value={typed} onText={setName} />
        </Field>
        <Field label="How it runs">
          <Select value={mode} onText={setMode}>
            <Options of={MODES} />
          </Select>
        </Field>
      </div>
      <div className="composer">
        <Field label="Program and arguments">
          <Input className="input mono" placeholder="my-agent {prompt_file}" value={command} onText={setCommand} />
        </Field>
        <Button type="submit" icon={Plus} disabled={!ready}>
          Add agent
        </Button>
      </div>
      {exists && <p data-tone="amber">There is an agent called {name} already. Edit it above.</p>}
      <Refusal error={adding.error} />
    </Form>
  );
}
