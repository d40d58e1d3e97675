// Where a project's setup, checks and hooks may write.

import { useMutation } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Settings } from "../api/generated";
import { Button, IconButton } from "../design/Button";
import { Form, Input } from "../design/fields";
import { Notice, Refusal } from "../design/states";
import { ChoiceSetting, Group, store } from "./rows";

export function Confinement({ settings }: { settings: Settings }) {
  const { unconfined } = settings.project;
  return (
    <Group
      title="Confinement"
      text="An agent can edit the scripts that setup, checks and hooks run, before you have reviewed them. Your changes here apply at once, also to existing tasks."
    >
      <ChoiceSetting
        at={["project", "unconfined"]}
        label="Setup, checks and hooks"
        detail="Confined, they write only to their worktree, the temporary folder, package caches and the paths below"
        choices={{ "": "Confined", true: "Unconfined: with all your rights" }}
        parse={() => true}
        value={unconfined ? "true" : ""}
      />
      {unconfined && (
        <div className="setting-note">
          <Notice
            title="Code that you have not reviewed runs with all your rights."
            text="It can change or delete any file that you can, and push as you. The paths below limit nothing. A task in a sandbox stays in it."
          />
        </div>
      )}
      <Writable settings={settings} />
    </Group>
  );
}

function Writable({ settings: { project, repository, trust } }: { settings: Settings }) {
  const own = [...new Set(project.writable)];
  const [typed, setTyped] = useState("");
  const path = typed.trim();
  const saving = useMutation({
    mutationFn: (paths: string[]) => store(["project", "writable"], paths.length > 0 ? paths : null),
  });
  const exists = own.includes(path) && !saving.isPending;
  const ready = path !== "" && !exists && !saving.isPending;
  const add = () => saving.mutate([...own, path], { onSuccess: () => setTyped((now) => (now === typed ? "" : now)) });
  return (
    <div className="setting-note variables">
      <div>
        <p className="figure">Further writable paths</p>
        <p className="muted small">Files or folders. A relative path starts at the top of your checkout</p>
      </div>
      {[...new Set(repository.writable)].map((path) => (
        <div key={path} className="row writable">
          <code className="grow verbatim">{path}</code>
          <span className="muted small">The repository’s, {trust?.trusted ? "trusted" : "not trusted"}</span>
        </div>
      ))}
      {own.map((path) => (
        <div key={path} className="row writable">
          <code className="grow verbatim">{path}</code>
          <IconButton
            icon={Trash2}
            label={`Remove ${path}`}
            disabled={saving.isPending}
            onClick={() => saving.mutate(own.filter((other) => other !== path))}
          />
        </div>
      ))}
      <Form className="row" ready={ready} onSend={add}>
        <Input
          className="input mono grow"
          aria-label="New writable path"
          placeholder="One path, such as ~/.rustup"
          value={typed}
          onText={setTyped}
        />
        <Button type="submit" icon={Plus} aria-label="Add the path" disabled={!ready}>
          Add
        </Button>
      </Form>
      {exists && <p data-tone="amber">{path} is there already.</p>}
      <Refusal error={saving.error} />
    </div>
  );
}
