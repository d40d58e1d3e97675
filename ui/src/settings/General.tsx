import type { Settings } from "../api/generated";
import { Select } from "../design/fields";
import { setTheme, THEMES, type Theme } from "../design/theme";
import { useRemembered } from "../state/remembered";
import { Entries } from "./Entries";
import { Group, Options, Row, TextSetting, whole } from "./rows";
import { joinWords, splitWords } from "./words";

const LIMITS = [
  ["max_agents", "Max agents on this machine", "Across all projects. The rest wait in the queue"],
  [
    "max_waiting",
    "Extra agents while others wait",
    "How many more may start in place of agents that wait for an answer",
  ],
  ["max_unreviewed", "Unreviewed tasks", "New work waits while this many are in review"],
  ["max_checks", "Max checks on this machine", "Across all projects. A landing’s check goes first"],
  ["check_retries", "Check retries", "How often a failed check goes back to its agent"],
  ["park_after_s", "End idle agents after", "In seconds. Such an agent resumes when it is needed; 0 never ends one"],
] as const;

export function General({ settings }: { settings: Settings }) {
  const theme = useRemembered((now) => now.theme);
  return (
    <>
      <Group title="Appearance">
        <Row label="Theme" detail="Terminals are dark in both">
          {(id) => (
            <Select id={id} value={theme} onText={(name) => setTheme(name as Theme)}>
              <Options of={THEMES} />
            </Select>
          )}
        </Row>
      </Group>
      <Group title="Editor">
        <TextSetting
          at={["editor"]}
          label="Editor command"
          detail="Opens a task’s worktree, whose path is added at the end"
          placeholder="Found automatically"
          parse={splitWords}
          value={joinWords(settings.editor)}
        />
      </Group>
      <Group title="Limits" text={`Kept in \`${settings.config_file}\`. Empty a field to get its default back.`}>
        {LIMITS.map(([key, label, detail]) => (
          <TextSetting
            key={key}
            short
            at={[key]}
            label={label}
            detail={detail}
            placeholder={key === "max_unreviewed" ? "No limit" : undefined}
            parse={whole}
            value={String(settings[key] ?? "")}
          />
        ))}
      </Group>
      <Group
        title="Pools"
        text="A pool, such as one GPU, limits how many of the tasks that name it run in parallel. Empty one to remove it."
      >
        <Entries
          at={["pools"]}
          entries={settings.pools}
          noun="pool"
          example={["Name, such as gpu", "Max parallel"]}
          parse={whole}
        />
      </Group>
    </>
  );
}
