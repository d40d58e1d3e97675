//! Claude Code. Status comes from its OSC 7501 reports; hooks give the session and the reply.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use coppice_api::Usage;
use coppice_core::permission::Request;
use coppice_core::{Mode, Result, Speaker};
use coppice_terminal::Phase;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use super::claude_settings;
use super::cli::*;
use super::menu::{self, Keys, Menu};
use super::profile::{Profile, merge};

pub struct Claude;

const QUESTION_TOOL: &str = "AskUserQuestion";

const CREDENTIALS: &str = ".claude/.credentials.json";

const CARRIED: &[Carried] = &[
    Carried { path: CREDENTIALS, keys: &["claudeAiOauth"], servers: "" },
    Carried {
        path: ".claude.json",
        keys: &["customApiKeyResponses", "oauthAccount", "primaryApiKey", "theme", "mcpServers"],
        servers: "mcpServers",
    },
    Carried {
        path: ".claude/settings.json",
        keys: &["model", "theme", "permissions", "forceLoginMethod", "modelOverrides"],
        servers: "",
    },
];

impl Cli for Claude {
    fn about(&self) -> About {
        About {
            name: "claude",
            label: "Claude Code",
            tested: "2.1.358",
            package: "@anthropic-ai/claude-code",
            folder: ("CLAUDE_CONFIG_DIR", ".claude"),
            loads_late: false,
            reports_cost: true,
            hides_limit: false,
            to_allow: "list them under `permissions.allow` in ~/.claude/settings.json",
            acp: None,
            takes: &["tools", "effort", "max_budget"],
            carried: CARRIED,
            rules: &[],
            cannot_fork: None,
        }
    }

    fn invoke(&self, launch: &Launch) -> Result<Invocation> {
        let mut call = Invocation::default();
        let server =
            json!({ "command": launch.coppice, "args": ["mcp"], "alwaysLoad": true, "timeout": 120_000 });
        call.push(["--mcp-config", &json!({ "mcpServers": { "coppice": server } }).to_string()]);
        // Not `--add-dir`, which opens a trust dialog at every start.
        let folders = [("Read", Some(launch.files)), ("Read", launch.shared), ("Edit", launch.shared)];
        let rule = |(tool, folder): (&str, Option<&std::path::Path>)| {
            Some(format!("{tool}(/{}/**)", folder?.display()))
        };
        let allowed: Vec<_> = folders.into_iter().filter_map(rule).collect();
        call.push(["--allowedTools", "mcp__coppice"]);
        // The hooks that give a phase are a fallback, for versions that send no OSC 7501.
        let hook = json!([{ "hooks": [{ "type": "command", "command": "\"$COPPICE_HOME/bin/coppice\" hook claude" }] }]);
        let events =
            ["SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "StopFailure"];
        let hooks = HashMap::from(events.map(|event| (event, &hook)));
        let mut settings = claude_settings::for_launch(launch)?;
        merge(&mut settings, json!({ "hooks": hooks, "permissions": { "allow": allowed } }));
        let mut asking = hook.clone();
        asking[0]["matcher"] = QUESTION_TOOL.into();
        merge(
            &mut asking[0]["hooks"][0],
            json!({ "timeout": LONGEST_HOOK_S, "statusMessage": "Waiting for your answer in Coppice's inbox" }),
        );
        merge(&mut settings, json!({ "hooks": { "PreToolUse": asking } }));
        if launch.sandbox.engine.is_some() {
            // Those variables that it needs are given as such, and the user's helper has been run outside.
            settings.as_object_mut().into_iter().for_each(|table| drop(table.remove("env")));
            if self.key_command(launch.profile)?.is_some() {
                settings["apiKeyHelper"] = format!("cat ~/{KEY_FILE}").into();
            }
        }
        if launch.sandbox.is_seatbelt() {
            // Its own is a Seatbelt profile too, and those do not nest. This outranks the repository's settings.
            settings["sandbox"] = json!({ "enabled": false });
        }
        // A file, since the user's part may hold a key.
        let file = launch.files.join("claude-settings.json");
        call.push(["--settings", &file.to_string_lossy()]);
        call.files.push((file, settings.to_string()));
        call.merged = &["--settings", "--max-budget-usd"];
        if launch.is_unattended() {
            call.merged = &["--settings", "--max-budget-usd", "--permission-mode"];
            call.push(["--permission-mode", "bypassPermissions"]);
        }
        if claude_settings::skips_project(launch) {
            let sources = launch.profile.option(&["--setting-sources"]).unwrap_or("user");
            call.push(["--setting-sources", if sources.contains("user") { "user" } else { "" }]);
            // That leaves the project's instructions out too.
            let instructions = launch.profile.checkout.join("CLAUDE.md");
            let appends = launch.profile.option(&["--append-system-prompt", "--append-system-prompt-file"]);
            if appends.is_none()
                && instructions.canonicalize().is_ok_and(|real| real.starts_with(&launch.profile.checkout))
            {
                call.push(["--append-system-prompt-file", &instructions.to_string_lossy()]);
            }
        }
        let own_cap = launch.profile.option(&["--max-budget-usd"]).and_then(|usd| usd.parse().ok());
        let cap = launch.budget_usd.into_iter().chain(own_cap).reduce(f64::min);
        launch.model.into_iter().for_each(|model| call.push([&format!("--model={model}")]));
        // Otherwise it refuses to skip permission prompts as root.
        call.env.extend(launch.sandbox.engine.map(|_| ("IS_SANDBOX".into(), "1".into())));
        let options = [
            ("tools", launch.sandbox.tools.as_ref().map(|tools| tools.join(","))),
            ("effort", launch.sandbox.effort.clone()),
            ("max-budget-usd", cap.map(|usd| usd.to_string())),
        ];
        call.args
            .extend(options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?))));
        match launch.conversation {
            Conversation::New => {}
            Conversation::Resume(session) => call.push(["--resume", session]),
            Conversation::Fork { session, .. } => call.push(["--resume", session, "--fork-session"]),
        }
        match launch.mode {
            Mode::Interactive | Mode::Acp => call.push(["--", launch.prompt]),
            Mode::Print => call.push(["--print", "--output-format", "stream-json", "--verbose"]),
        }
        Ok(call)
    }

    fn guard(&self, profile: &Profile) -> Result<Guard> {
        claude_settings::guard(profile)
    }

    fn needs(&self, name: &str, profile: &Profile) -> bool {
        let always = "ANTHROPIC_ CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_ CLAUDE_CODE_SKIP_ CLAUDE_CODE_DISABLE_ \
            CLAUDE_CODE_CLIENT_ CLAUDE_CODE_MAX_ DISABLE_";
        let uses = |cloud: &str| profile.variable(&format!("CLAUDE_CODE_USE_{cloud}")).is_some();
        starts_with_any(name, always)
            || (uses("BEDROCK") && name.starts_with("AWS_"))
            || (uses("VERTEX") && starts_with_any(name, "CLOUD_ML_ VERTEX_ GOOGLE_ GCLOUD_"))
    }

    fn own_variables(&self, profile: &Profile) -> Result<Vec<(String, String)>> {
        let settings = claude_settings::effective(profile)?;
        let entries = settings["env"].as_object().into_iter().flatten();
        Ok(entries.map(|(name, value)| (name.clone(), string(value).unwrap_or(value.to_string()))).collect())
    }

    fn key_command(&self, profile: &Profile) -> Result<Option<String>> {
        Ok(string(&claude_settings::effective(profile)?["apiKeyHelper"]))
    }

    fn keychain_items(&self, profile: &Profile) -> Vec<KeychainItem> {
        let others = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_BEDROCK \
            CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY";
        if others.split_whitespace().any(|name| profile.variable(name).is_some()) {
            return Vec::new();
        }
        // Each folder of settings has a sign-in of its own.
        let hash = |folder| format!("-{}", &format!("{:x}", Sha256::digest(folder))[..8]);
        let suffix = profile.variable("CLAUDE_CONFIG_DIR").map(hash).unwrap_or_default();
        vec![
            KeychainItem {
                service: format!("Claude Code-credentials{suffix}"),
                path: CREDENTIALS,
                key: None,
            },
            KeychainItem {
                service: format!("Claude Code{suffix}"),
                path: ".claude.json",
                key: Some("primaryApiKey"),
            },
        ]
    }

    fn hook(&self, payload: &Value) -> Heard {
        let mut note = Note::default();
        let said = string(&payload["last_assistant_message"]);
        let phase = match payload["hook_event_name"].as_str().unwrap_or_default() {
            "UserPromptSubmit" | "PostToolUse" => Some((Phase::Working, None)),
            "PreToolUse" if payload["tool_name"] == QUESTION_TOOL => {
                return Heard { questions: questions_in(&payload["tool_input"]), ..Heard::default() };
            }
            "PermissionRequest" if payload["tool_name"] == QUESTION_TOOL => Some((Phase::Question, None)),
            "PermissionRequest" => {
                let request =
                    request(payload["tool_name"].as_str().unwrap_or_default(), &payload["tool_input"]);
                Some((Phase::Permission, Some(note.request.insert(request).message.clone())))
            }
            "Stop" => {
                note.background =
                    Some(payload["background_tasks"].as_array().is_some_and(|tasks| !tasks.is_empty()));
                note.reply = said;
                Some((Phase::Done, None))
            }
            "StopFailure" => Some((Phase::Error, said.or(string(&payload["error"])))),
            _ => None,
        };
        // Not at the start: a session cannot be resumed until it has had a prompt.
        if payload["hook_event_name"] == "UserPromptSubmit" {
            note.session = string(&payload["session_id"]);
            note.transcript = string(&payload["transcript_path"]);
        }
        // Left to itself, it sends its first request before its MCP servers have connected.
        Heard { phase, note, await_tools: payload["hook_event_name"] == "SessionStart", ..Heard::default() }
    }

    fn answers(&self, payload: &Value, answers: Option<&[String]>) -> Value {
        let mut input = payload["tool_input"].clone();
        let mut output = match answers {
            Some(answers) => {
                let questions = questions_in(&input).into_iter().map(|asked| asked.question);
                input["answers"] = questions.zip(answers.iter().cloned()).collect();
                json!({ "permissionDecision": "allow", "updatedInput": input })
            }
            None => {
                json!({ "permissionDecision": "deny", "permissionDecisionReason": answers_in_words(&input, None) })
            }
        };
        output["hookEventName"] = "PreToolUse".into();
        json!({ "hookSpecificOutput": output })
    }

    fn asks_trust(&self, profile: &Profile) -> bool {
        !claude_settings::is_trusted(profile)
    }

    fn helpers(&self, transcript: &Path) -> Vec<PathBuf> {
        let entries =
            transcript.with_extension("").join("subagents").read_dir().into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|kind| kind == "jsonl"))
            .collect()
    }

    fn event(&self, event: &Value) -> Heard {
        let mut heard = Heard::default();
        match event["type"].as_str() {
            Some("assistant") => {
                let blocks = event["message"]["content"].as_array().into_iter().flatten();
                let shown = blocks.filter_map(|block| match block["type"].as_str()? {
                    "tool_use" => Some(tool_line(&block["name"], &block["input"])),
                    _ => string(&block["text"]),
                });
                heard.shown = Some(shown.collect::<Vec<_>>().join("\n"));
            }
            Some("system")
                if event["subtype"] == "permission_denied" && event["tool_name"] != QUESTION_TOOL =>
            {
                heard.note.refused = string(&event["tool_name"]);
            }
            Some("rate_limit_event") if event["rate_limit_info"]["status"] == "rejected" => {
                heard.note.resets_at =
                    event["rate_limit_info"]["resetsAt"].as_i64().map(|at| at.saturating_mul(1000));
            }
            Some("result") => {
                // It counts the runs that it resumes. Its tokens leave its sub-agents out, so they come from the transcripts.
                heard.note.total_cost_usd = event["total_cost_usd"].as_f64();
                *(if event["is_error"] == true { &mut heard.note.error } else { &mut heard.note.reply }) =
                    string(&event["result"]);
            }
            _ => {}
        }
        heard
    }

    fn settle_in(&self, path: &str, settings: &mut Value, worktree: &str) {
        match path {
            ".claude.json" => {
                settings["hasCompletedOnboarding"] = true.into();
                settings["projects"] = json!({ worktree: { "hasTrustDialogAccepted": true } });
            }
            CREDENTIALS => withhold(settings, "/claudeAiOauth/refreshToken"),
            // The user chose that mode, and its warning is about running outside a sandbox.
            ".claude/settings.json" => settings["skipDangerousModePermissionPrompt"] = true.into(),
            _ => {}
        }
    }

    fn menu(&self, screen: &str) -> Option<Menu> {
        menu::numbered(screen, Some('❯'), Keys::Number)
            .or_else(|| menu::pointed(screen, '❯', "enter to confirm"))
    }

    fn unnamed_dialog(&self, message: &str, screen: &str, menu: &Menu) -> Option<String> {
        (message == "dialog open").then(|| menu::words_below_rule(screen, menu))?
    }

    fn digest(&self, records: &mut dyn Iterator<Item = Value>) -> Digest {
        let mut digest = Digest::default();
        // One message is stored as a record for each of its blocks, each with the whole usage.
        let mut usage = HashMap::new();
        let mut cost_usd = None;
        for record in records.filter(|record| record["isMeta"] != true) {
            let message = &record["message"];
            match record["type"].as_str() {
                Some("user") if message["role"] == "user" => {
                    digest.said(Speaker::User, &users_words(&message["content"]))
                }
                Some("assistant") => {
                    digest.said(Speaker::Agent, &words(&message["content"]));
                    for block in message["content"]
                        .as_array()
                        .into_iter()
                        .flatten()
                        .filter(|block| block["type"] == "tool_use")
                    {
                        digest.used(&block["name"], &block["input"]);
                    }
                }
                Some("cost-state") => cost_usd = record["totalCostUSD"].as_f64().or(cost_usd),
                _ => {}
            }
            usage.extend(string(&message["id"]).map(|id| (id, tokens(&message["usage"]))));
        }
        Digest { usage: Usage { cost_usd, ..usage.into_values().sum() }, ..digest }
    }
}

fn request(tool: &str, input: &Value) -> Request {
    let text = |key: &str| input[key].as_str().unwrap_or_default();
    let (subject, request) = match tool {
        "Bash" => (text("command"), Request { command: string(&input["command"]), ..Request::default() }),
        "Write" | "Edit" => {
            let content = change(text("old_string"), input["content"].as_str().unwrap_or(text("new_string")));
            (
                text("file_path"),
                Request { paths: vec![text("file_path").into()], content, ..Request::default() },
            )
        }
        _ => return Request { message: tool_line(&tool.into(), input), ..Request::default() },
    };
    // These are the words of its own status report.
    Request { message: format!("approve {tool}: {subject}"), ..request }
}

fn tokens(usage: &Value) -> Usage {
    let input_tokens =
        total(usage, &["/input_tokens", "/cache_creation_input_tokens", "/cache_read_input_tokens"]);
    Usage { input_tokens, output_tokens: usage["output_tokens"].as_i64(), cost_usd: None }
}
