//! Gemini CLI. Status comes from its window title and hooks. It has no way to take an MCP
//! server or hooks per launch, so those come from an extension that the user agrees to once.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use coppice_api::Usage;
use coppice_core::Mode;
use coppice_terminal::Phase;
use serde_json::{Value, json};

use super::cli::*;
use super::menu::{self, Keys, Menu};

pub struct Gemini;

const POLICY: &str =
    "[[rule]]\nmcpName = \"coppice\"\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 100\n";

const CARRIED: &[Carried] = &[
    Carried::whole(".gemini/oauth_creds.json"),
    Carried::whole(".gemini/google_accounts.json"),
    Carried {
        path: ".gemini/settings.json",
        keys: &["security", "privacy", "general", "model", "ui", "mcpServers"],
        servers: "mcpServers",
    },
];

impl Cli for Gemini {
    fn about(&self) -> About {
        About {
            name: "gemini",
            label: "Gemini CLI",
            tested: "0.72.0",
            package: "@google/gemini-cli",
            folder: ("GEMINI_CLI_HOME", ""),
            unguarded: &["--yolo", "-y", "yolo"],
            loads_late: true,
            reports_cost: false,
            takes: &[],
            credentials: &[
                "GEMINI_API_KEY",
                "GOOGLE_API_KEY",
                "GOOGLE_GEMINI_BASE_URL",
                "GOOGLE_CLOUD_PROJECT",
            ],
            carried: CARRIED,
            cannot_fork: None,
        }
    }

    fn invoke(&self, launch: &Launch) -> Invocation {
        let mut call = Invocation::default();
        let policy = launch.files.join("gemini-policy.toml");
        // Its trust dialog comes in every new worktree, and accepting it throws the prompt away.
        call.env.push(("GEMINI_CLI_TRUST_WORKSPACE".into(), "true".into()));
        call.push(["--policy", &policy.to_string_lossy()]);
        call.files.push((policy, POLICY.into()));
        launch.model.into_iter().for_each(|model| call.push([&format!("--model={model}")]));
        let folders = launch.shared.map(|shared| [shared.to_owned()]).into_iter().flatten();
        for folder in folders.chain(Some(launch.files.join("inputs")).filter(|inputs| inputs.is_dir())) {
            call.push([&format!("--include-directories={}", folder.display())]);
        }
        match launch.conversation {
            Conversation::New => {}
            Conversation::Resume(session) => call.push(["--resume", session]),
            Conversation::Fork { transcript, .. } => {
                call.push(["--session-file", transcript.unwrap_or_default()])
            }
        }
        match launch.mode {
            Mode::Interactive if launch.prompt.is_empty() => {}
            Mode::Interactive => call.push([&format!("--prompt-interactive={}", launch.prompt)]),
            Mode::Print => call.push(["--output-format", "stream-json"]),
        }
        call.titles = [("✋", Phase::Permission), ("✦", Phase::Working), ("◇", Phase::Idle)]
            .map(|(sign, phase)| (sign.into(), phase))
            .into();
        call
    }

    fn hook(&self, payload: &Value) -> Heard {
        let mut heard = Heard::default();
        match payload["hook_event_name"].as_str().unwrap_or_default() {
            "BeforeAgent" => {
                (heard.note.session, heard.note.transcript) =
                    (string(&payload["session_id"]), string(&payload["transcript_path"]));
                heard.phase = Some((Phase::Working, None));
            }
            "SessionStart" => heard.note.started = true,
            "AfterAgent" => heard.note.reply = string(&payload["prompt_response"]),
            "Notification" if payload["notification_type"] == "ToolPermission" => {
                let details = &payload["details"];
                let phase = if details["type"] == "ask_user" { Phase::Question } else { Phase::Permission };
                heard.phase = Some((phase, string(&details["command"]).or(string(&payload["message"]))));
            }
            _ => {}
        }
        heard
    }

    fn event(&self, event: &Value) -> Heard {
        let mut heard = Heard::default();
        match event["type"].as_str().unwrap_or_default() {
            "message" if event["role"] == "assistant" => heard.shown = string(&event["content"]),
            "tool_use" => heard.shown = Some(tool_line(&event["tool_name"], &event["parameters"])),
            "result" => {
                heard.note.error = string(&event["error"]["message"]);
                heard.shown = heard.note.error.clone();
            }
            _ => {}
        }
        heard
    }

    fn menu(&self, screen: &str) -> Option<Menu> {
        menu::numbered(screen, Some('●'), Keys::Number)
    }

    fn digest(&self, records: &mut dyn Iterator<Item = Value>) -> Digest {
        let mut digest = Digest::default();
        // A message is written again each time that it grows.
        let mut usage = HashMap::new();
        for record in records.filter(|record| record["type"] == "user" || record["type"] == "gemini") {
            let tokens = &record["tokens"];
            let used = Usage {
                input_tokens: tokens["input"].as_i64(),
                output_tokens: total(tokens, &["/output", "/thoughts"]),
                cost_usd: None,
            };
            if usage.insert(string(&record["id"]), used).is_none() {
                digest.said(record["type"] == "gemini", &words(&record["content"]));
            }
        }
        Digest { usage: usage.into_values().sum(), ..digest }
    }

    fn one_time_step(&self, folder: &Path, coppice: &Path) -> Option<OneTimeStep> {
        let folder = folder.join(".gemini/extensions/coppice");
        // Gemini passes on only the variables that an extension declares.
        let settings = PASSED_ON.map(
            |name| json!({ "name": name, "description": "Set by Coppice for each task", "envVar": name }),
        );
        let server = json!({ "command": coppice, "args": ["mcp", "--task-only"], "env": { "COPPICE_TOKEN": "${COPPICE_TOKEN}" } });
        let manifest = json!({ "name": "coppice", "version": "1.0.0", "settings": settings, "mcpServers": { "coppice": server } });
        let command = r#"[ -z "$COPPICE_HOLDER" ] || "$COPPICE_HOME/bin/coppice" hook gemini"#;
        let hook = json!([{ "hooks": [{ "name": "coppice", "type": "command", "command": command }] }]);
        let hooks = json!({ "hooks": BTreeMap::from(["SessionStart", "BeforeAgent", "AfterAgent", "Notification"].map(|event| (event, &hook))) });
        Some(OneTimeStep {
            explanation: format!(
                "Coppice adds an extension at {}, which acts only inside Coppice tasks, and has Gemini trust their worktrees without asking",
                folder.display()
            ),
            files: vec![
                (folder.join("gemini-extension.json"), format!("{manifest:#}\n")),
                (folder.join("hooks/hooks.json"), format!("{hooks:#}\n")),
            ],
        })
    }
}
