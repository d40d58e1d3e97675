import type { ProjectSettings, Settings } from "../api/generated";
import { useRead } from "../state/queries";
import { ChoiceSetting, Group, TextSetting, whole } from "./rows";

type Flag =
  | "interview"
  | "require_evidence"
  | "second_opinion_sends_back"
  | "check_each_commit"
  | "mark_done"
  | "draft"
  | "auto_merge";
type FlagProps = {
  settings: Settings;
  name: Flag & keyof ProjectSettings;
  label: string;
  detail: string;
  usual?: boolean;
};

export const FlagSetting = ({ settings: { project, repository }, name, usual = false, ...about }: FlagProps) => (
  <ChoiceSetting
    at={["project", name]}
    {...about}
    choices={{ "": `Default: ${(repository[name] ?? usual) ? "yes" : "no"}`, true: "Yes", false: "No" }}
    parse={(text) => text === "true"}
    value={String(project[name] ?? "")}
  />
);

export function Workflow({ settings }: { settings: Settings }) {
  const { project, repository } = settings;
  const agents = Object.fromEntries((useRead("agents", {}).data ?? []).map(({ name, label }) => [name, label]));
  return (
    <Group title="Workflow">
      <ChoiceSetting
        at={["project", "agent"]}
        label="Agent"
        detail="For this project’s tasks, when none is named"
        choices={{ "": `Default: ${repository.agent ?? settings.default_agent}`, ...agents }}
        value={project.agent ?? ""}
      />
      <TextSetting
        short
        at={["project", "max_parallel"]}
        label="Max parallel"
        detail="How many tasks of a batch are started together"
        placeholder={String(repository.max_parallel ?? 5)}
        parse={whole}
        value={String(project.max_parallel ?? "")}
      />
      <TextSetting
        at={["project", "instruction"]}
        label="Instruction"
        detail="For each plan. `{plan}`, `{path}` and `{title}` are filled in"
        placeholder={repository.instruction ?? "Read the guides, ask, and work by TDD"}
        value={project.instruction ?? ""}
      />
      <FlagSetting
        settings={settings}
        name="interview"
        label="Interview first"
        detail="Each plan’s agent asks its questions before it builds"
      />
      <FlagSetting
        settings={settings}
        name="require_evidence"
        label="Require evidence"
        detail="Work whose tests do not prove its change goes back once"
      />
      <ChoiceSetting
        at={["project", "second_opinion"]}
        label="Second opinion"
        detail="An agent that reads each submission before you do"
        choices={{ "": `Default: ${repository.second_opinion ?? "none"}`, ...agents }}
        value={project.second_opinion ?? ""}
      />
      <FlagSetting
        settings={settings}
        name="second_opinion_sends_back"
        label="Send its findings back"
        detail="The author gets them once, before you see the work"
      />
    </Group>
  );
}
