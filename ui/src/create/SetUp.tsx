// Offers what `coppice init` does: find the project's commands, try them, and save those that work.

import { useMutation } from "@tanstack/react-query";
import { CircleCheck, CircleX } from "lucide-react";
import type { Inspection } from "../api/generated";
import { Button } from "../design/Button";
import { Notice, Refusal } from "../design/states";
import { store } from "../settings/rows";
import { request } from "../state/queries";

type Props = { found: Inspection; agent: string | undefined; limit: number | undefined; onSaved(): void };

export function SetUp({ found, agent, limit, onSaved }: Props) {
  const saving = useMutation({
    async mutationFn() {
      const { setup, checks, test, trials } = await request("inspect", { target: found.target, try_them: true });
      // Without its setup, nothing else has been tried.
      if (found.setup && !setup) return { trials, saved: false };
      const settings = { setup, check: checks.join(" && ") || null, test, agent, max_parallel: limit, interview: true };
      for (const [key, value] of Object.entries(settings)) await store(["project", key], value ?? null);
      onSaved();
      return { trials, saved: true };
    },
  });
  if (saving.data) {
    const { trials, saved } = saving.data;
    return (
      <section className="trials stack" aria-label="Set-up">
        <p role="status">
          {saved
            ? "Saved, with the commands that pass. Settings has them."
            : "Setup fails, so nothing was saved. Give another in Settings."}
        </p>
        {trials?.map(({ command, outcome, log }) => (
          <div key={command} className="small">
            <p className="row">
              {outcome === "passed" ? (
                <CircleCheck data-tone="green" role="img" aria-label="Passes" />
              ) : (
                <CircleX data-tone="red" role="img" aria-label="Fails" />
              )}
              <code className="clip">{command}</code>
            </p>
            {log && <pre className="muted">{log.split("\n").slice(-3).join("\n")}</pre>}
          </div>
        ))}
      </section>
    );
  }
  const commands = [found.setup, ...found.checks].filter(Boolean).map((command) => `\`${command}\``);
  if (found.is_set_up || commands.length === 0) return null;
  return (
    <>
      <Notice
        calm
        title="This project is not set up"
        text={`Coppice can try ${commands.join(", ")} on ${found.target}, and save what works.`}
      >
        <Button disabled={saving.isPending} onClick={() => saving.mutate()}>
          {saving.isPending ? "Trying…" : "Set up"}
        </Button>
      </Notice>
      <Refusal error={saving.error} />
    </>
  );
}
