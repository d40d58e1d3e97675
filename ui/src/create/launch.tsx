// Choosing an agent, and what stands in the way of using one.

import { useState } from "react";
import type { AgentInfo, Branches } from "../api/generated";
import { Button } from "../design/Button";
import { Field, Input, Select, Switch } from "../design/fields";
import { plural } from "../design/figures";
import { Notice, Refusal } from "../design/states";
import { queries, useRead, useRequest } from "../state/queries";
import { useDraft } from "../state/remembered";
import { AgentOptions } from "./AgentOptions";

/** The sandbox that needs no settings. */
const UNATTENDED = "unattended";

/** The agent, model, sandbox and base branch that every way of starting work shares. */
export function useLaunch() {
  const agents = useRead("agents", {});
  const branches = useRead("branches", {});
  const [name, setName] = useDraft("agent");
  const all = agents.data ?? [];
  const agent = all.find((agent) => agent.name === name) ?? all.find((agent) => agent.default) ?? all[0];
  const [model, setModel] = useDraft(`model:${agent?.name}`);
  const [branch, setBranch] = useState<string>();
  const target = branch ?? branches.data?.target;
  const base = useRead("branches", { target: branch });
  const sandboxes = [...new Set(useRead("catalog", {}).data?.sandboxes)];
  const [sandbox, setSandbox] = useDraft("sandbox");
  return {
    sandboxes,
    sandbox,
    setSandbox,
    all,
    agent,
    setName,
    model,
    setModel,
    target,
    setBranch,
    branches: branches.data,
    base: base.data,
    error: agents.error ?? branches.error ?? base.error,
    choice: { agent: agent?.name, model: model.trim() || undefined, sandbox: sandbox || undefined },
  };
}

type Launch = ReturnType<typeof useLaunch>;

export function LaunchFields({ launch }: { launch: Launch }) {
  const { agent, branches, base, target } = launch;
  return (
    <>
      <div className="row">
        <Field label="Agent">
          <Select value={agent?.name ?? ""} onText={launch.setName}>
            <AgentOptions agents={launch.all} />
          </Select>
        </Field>
        <Field label="Model">
          <Input placeholder="Agent’s default" value={launch.model} onText={launch.setModel} />
        </Field>
        <Field label={base ? `Base branch (at ${base.commit.slice(0, 7)})` : "Base branch"}>
          <Select title="Work starts from this branch, and lands on it" value={target ?? ""} onText={launch.setBranch}>
            {branches?.all.map((branch) => (
              <option key={branch}>{branch}</option>
            ))}
          </Select>
        </Field>
      </div>
      <Switch
        label="Unattended"
        detail="No prompts, in a sandbox without your keys"
        on={launch.sandbox === UNATTENDED}
        onChange={(on) => launch.setSandbox(on ? UNATTENDED : "")}
      />
      {base && <Behind base={base} />}
      <Refusal error={launch.error} />
      {agent && <AgentProblem key={agent.name} agent={agent} />}
    </>
  );
}

function Behind({ base: { target, behind } }: { base: Branches }) {
  if (!behind) return null;
  return (
    <Notice
      title={`${target} is ${plural(behind.commits, "commit")} behind ${behind.upstream}`}
      text={`As of your last fetch. Pull first, or work starts without ${behind.commits === 1 ? "it" : "them"}.`}
    />
  );
}

/** A remembered sandbox that has gone stays chosen, and is refused: work must not move to the host unasked. */
export function SandboxField({ launch: { sandboxes, sandbox, setSandbox } }: { launch: Launch }) {
  const names = sandbox && !sandboxes.includes(sandbox) ? [...sandboxes, sandbox] : sandboxes;
  return (
    <Field label="Sandbox">
      <Select title="Sandboxes are made in Settings" value={sandbox} onText={setSandbox}>
        <option value="">None</option>
        {names.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
    </Field>
  );
}

export function AgentProblem({ agent: { name, label, problem } }: { agent: AgentInfo }) {
  const setUp = useRequest("set_up_agent", () => queries.invalidateQueries({ queryKey: ["agents"] }));
  if (!problem) return null;
  return (
    <>
      <Notice title={problem.message} text={problem.hint}>
        {problem.code === "unsupported" && (
          <Button disabled={setUp.isPending} onClick={() => setUp.mutate({ agent: name })}>
            Set up {label}
          </Button>
        )}
      </Notice>
      <Refusal error={setUp.error} />
    </>
  );
}

export const LimitInput = ({ value, onText }: { value: string; onText(text: string): void }) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: Input is one
  <label className="row limit">
    <span className="figure">Max parallel</span>
    <Input inputMode="numeric" maxLength={5} value={value} onText={(text) => onText(text.replace(/\D/g, ""))} />
  </label>
);

export const DEFAULT_LIMIT = "5";
export const limitOf = (text: string) => (text === "" ? undefined : Number(text));
