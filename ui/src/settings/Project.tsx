import type { Settings } from "../api/generated";
import { Asks } from "../create/Trusting";
import { Button } from "../design/Button";
import { Refusal } from "../design/states";
import { useOverview, useRequest } from "../state/queries";
import { Allowed } from "./Allowed";
import { Confinement } from "./Confinement";
import { Decisions } from "./Decisions";
import { Entries } from "./Entries";
import { ChoiceSetting, Group, TextSetting } from "./rows";
import { FlagSetting, Workflow } from "./Workflow";
import { joinWords, splitWords } from "./words";

const METHODS = {
  squash: "Squash into one commit",
  merge: "Merge commit",
  rebase: "Rebase its commits",
  pull_request: "Push, and open a pull request",
};

export function Project({ settings }: { settings: Settings }) {
  const { name } = useOverview().project;
  const { project, repository, trust } = settings;
  const inherited = (command: string | null) => (trust?.trusted && command) || "None";
  return (
    <>
      <Group
        title="Commands"
        text={`Yours, for ${name}. They outrank the repository’s, and reach every task that has not started.`}
      >
        <TextSetting
          at={["project", "setup"]}
          label="Setup command"
          detail="Makes a fresh worktree ready, before its agent starts"
          placeholder={inherited(repository.setup)}
          value={project.setup ?? ""}
        />
        <TextSetting
          at={["project", "setup_inputs"]}
          label="Files that setup reads"
          detail="Paths or patterns. Setup then runs once for each version of them, and its result is cloned"
          placeholder={joinWords(repository.setup_inputs ?? []) || "Known for npm, pnpm, Yarn and Bun"}
          parse={splitWords}
          value={joinWords(project.setup_inputs ?? [])}
        />
        <TextSetting
          at={["project", "check"]}
          label="Check command"
          detail="Work must pass it before review, and again as it lands"
          placeholder={inherited(repository.check)}
          value={project.check ?? ""}
        />
        <TextSetting
          at={["project", "test"]}
          label="Test command"
          detail="Runs a task’s new tests on the old code, and the old tests on its code"
          placeholder={(trust?.trusted && repository.test) || "The check"}
          value={project.test ?? ""}
        />
        <TextSetting
          at={["project", "run"]}
          label="Run command"
          detail="Starts a task’s version of the app, for Try it. It must listen on `$PORT`"
          placeholder={(trust?.trusted && repository.run) || "Such as npm run dev -- --port $PORT"}
          value={project.run ?? ""}
        />
      </Group>
      <Workflow settings={settings} />
      <Decisions />
      <Allowed />
      <Group
        title="Named checks"
        text="Commands that a pass condition or a pipeline’s step may name. Empty one to remove it."
      >
        <Entries
          at={["project", "checks"]}
          entries={project.checks ?? {}}
          noun="check"
          example={["Name, such as lint", "Command, such as npm run lint"]}
        />
      </Group>
      <Repository settings={settings} />
      <Confinement settings={settings} />
      <Group title="Landing">
        <ChoiceSetting
          at={["project", "land"]}
          label="Landing method"
          detail="How approved work reaches its target branch"
          choices={{ "": `Default: ${METHODS[repository.land ?? "squash"].toLowerCase()}`, ...METHODS }}
          value={project.land ?? ""}
        />
        <FlagSetting
          settings={settings}
          name="check_each_commit"
          label="Check each commit"
          detail="Otherwise the tasks that land together share one check"
        />
        <TextSetting
          at={["project", "remote"]}
          label="Remote"
          detail="Where branches are pushed for pull requests, which `gh` or `glab` opens"
          placeholder={repository.remote ?? "origin"}
          value={project.remote ?? ""}
        />
        <FlagSetting
          settings={settings}
          name="draft"
          label="Open pull requests as drafts"
          detail="You mark each as ready on the forge"
        />
        <FlagSetting
          settings={settings}
          name="auto_merge"
          label="Auto-merge"
          detail="The forge merges a pull request once its rules allow"
        />
        <FlagSetting
          usual
          settings={settings}
          name="mark_done"
          label="Mark plans as done"
          detail="In a plan’s own file, when its task lands"
        />
      </Group>
    </>
  );
}

function Repository({ settings: { trust } }: { settings: Settings }) {
  const deciding = useRequest("trust");
  const title = "The repository’s commands";
  if (!trust) {
    return (
      <Group title={title}>
        <p className="setting-note muted">
          It has none. To share a setup and a check with your team, commit them in <code>.coppice/project.toml</code>.
        </p>
      </Group>
    );
  }
  const { fingerprint, trusted } = trust;
  const decide = (trusted: boolean) => () => deciding.mutate({ fingerprint, trusted });
  const [tone, standing] =
    trusted === null
      ? ["amber", "Not decided. You are asked before the next task starts."]
      : trusted
        ? ["green", "Trusted. They run for new tasks."]
        : ["grey", "Ignored. New tasks go on without them."];
  return (
    <Group title={title} text="From `.coppice/project.toml`. You are asked again if they change.">
      <div className="setting-note stack">
        <Asks of={trust} />
        <div className="row">
          <span className="grow" data-tone={tone} role="status">
            {standing}
          </span>
          {trusted !== false && <Button onClick={decide(false)}>Go on without</Button>}
          {trusted !== true && (
            <Button kind="primary" onClick={decide(true)}>
              Trust
            </Button>
          )}
        </div>
        <Refusal error={deciding.error} />
      </div>
    </Group>
  );
}
