import type { Settings } from "../api/generated";
import { Select } from "../design/fields";
import { setTheme, THEMES, type Theme } from "../design/theme";
import { useRemembered } from "../state/remembered";
import { Entries } from "./Entries";
import { Group, Options, Row, TextSetting, whole } from "./rows";

const LIMITS = [
  ["max_agents", "Agents at once", "Across all projects. The rest wait in the queue"],
  ["max_waiting", "Extra agents while others wait", "How many may give up their slot while they wait for an answer"],
  ["max_unreviewed", "Unreviewed tasks", "New work waits while this many are in review"],
  ["max_checks", "Checks at once", "Across all projects. A landing’s check goes first"],
  ["check_retries", "Check retries", "How often a failed check goes back to its agent"],
  ["park_after_s", "Park idle agents after", "In seconds. A parked agent resumes when it is needed; 0 never parks"],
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
        text="A pool, such as one GPU, limits how many of the tasks that name it run at once. Empty one to remove it."
      >
        <Entries
          at={["pools"]}
          entries={settings.pools}
          noun="pool"
          example={["Name, such as gpu", "How many at once"]}
          parse={whole}
        />
      </Group>
    </>
  );
}
