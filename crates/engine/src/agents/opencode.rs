//! OpenCode. Everything comes from a small plugin, given per launch, that passes its events on.

use coppice_api::Usage;
use coppice_core::Mode;
use coppice_terminal::Phase;
use serde_json::{Value, json};

use super::cli::*;
use super::menu::{Choice, Menu};

pub struct OpenCode;

const SETTINGS: &[&str] = &[
    "model",
    "small_model",
    "provider",
    "enabled_providers",
    "permission",
    "autoupdate",
    "share",
    "theme",
    "mcp",
];

const CARRIED: &[Carried] = &[
    Carried::whole(".local/share/opencode/auth.json"),
    Carried { path: ".config/opencode/opencode.json", keys: SETTINGS, servers: "mcp" },
    Carried { path: ".config/opencode/opencode.jsonc", keys: SETTINGS, servers: "mcp" },
];

impl Cli for OpenCode {
    fn about(&self) -> About {
        About {
            name: "opencode",
            label: "OpenCode",
            tested: "1.19.5",
            package: "opencode-ai",
            folder: ("OPENCODE_CONFIG_DIR", ".config/opencode"),
            unguarded: &["--dangerously-skip-permissions", "--auto", "--yolo"],
            loads_late: false,
            reports_cost: true,
            takes: &[],
            credentials: &["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GEMINI_API_KEY"],
            carried: CARRIED,
            cannot_fork: Some("it runs a forked session in the original's folder"),
        }
    }

    fn invoke(&self, launch: &Launch) -> Invocation {
        let mut call = Invocation::default();
        let plugin = launch.files.join("opencode-plugin.js");
        let server = json!({ "type": "local", "command": [launch.coppice, "mcp"], "timeout": 120_000 });
        let allow = |folder: &std::path::Path| (format!("{}/*", folder.display()), json!("allow"));
        let folders: serde_json::Map<_, _> =
            [launch.files].into_iter().chain(launch.shared).map(allow).collect();
        let config = json!({
            "mcp": { "coppice": server },
            "plugin": [plugin],
            "permission": { "external_directory": folders },
        });
        call.env.push(("OPENCODE_CONFIG_CONTENT".into(), config.to_string()));
        call.files.push((plugin, include_str!("opencode-plugin.js").into()));
        if launch.mode == Mode::Print {
            call.push(["run", "--format", "json"]);
        }
        launch.model.into_iter().for_each(|model| call.push([&format!("--model={model}")]));
        match (launch.conversation, launch.mode) {
            (Conversation::Resume(session), Mode::Print) => call.push(["--session", session]),
            // It ignores `--prompt` for a resumed session, so the plugin sends the prompt.
            (Conversation::Resume(session), Mode::Interactive) => {
                let resume = launch.files.join("opencode-resume.json");
                call.push(["--session", session]);
                call.env.push(("COPPICE_RESUME".into(), resume.display().to_string()));
                call.files.push((resume, json!({ "session": session, "text": launch.prompt }).to_string()));
            }
            // The space keeps a last `@word` from opening a completion that would stop the submit.
            (_, Mode::Interactive) => call.push([&format!("--prompt={} ", launch.prompt)]),
            _ => {}
        }
        call
    }

    fn hook(&self, payload: &Value) -> Heard {
        let (mut heard, about) = (Heard::default(), &payload["properties"]);
        heard.phase = match payload["type"].as_str().unwrap_or_default() {
            "session.status" if about["status"]["type"] == "idle" => Some((Phase::Idle, None)),
            "session.status" => {
                heard.note.session = string(&about["sessionID"]);
                Some((Phase::Working, None))
            }
            "session.error" if about["error"]["name"] == "MessageAbortedError" => None,
            "session.error" => Some((Phase::Error, string(&about["error"]["data"]["message"]))),
            "permission.asked" => {
                Some((Phase::Permission, Some(tool_line(&about["permission"], &about["patterns"]))))
            }
            "question.asked" => Some((Phase::Question, string(&about["questions"][0]["question"]))),
            "permission.replied" | "question.replied" | "question.rejected" => Some((Phase::Working, None)),
            _ => None,
        };
        let part = &about["part"];
        match part["type"].as_str() {
            Some("text") => heard.note.reply = string(&part["text"]),
            Some("step-finish") => {
                let input_tokens = total(&part["tokens"], &["/input", "/cache/read", "/cache/write"]);
                let output_tokens = total(&part["tokens"], &["/output", "/reasoning"]);
                // It reports 0 for a model whose price it does not know.
                let cost_usd = part["cost"].as_f64().filter(|cost| *cost > 0.0);
                heard.note.usage = Some(Usage { input_tokens, output_tokens, cost_usd });
            }
            _ => {}
        }
        heard
    }

    fn event(&self, event: &Value) -> Heard {
        let (mut heard, part) = (Heard::default(), &event["part"]);
        heard.note.error = string(&event["error"]["data"]["message"]);
        heard.shown = match event["type"].as_str() {
            Some("tool_use") => Some(tool_line(&part["tool"], &part["state"]["input"])),
            _ => string(&part["text"]).or(heard.note.error.clone()),
        };
        heard
    }

    fn menu(&self, screen: &str) -> Option<Menu> {
        // Its buttons are chosen with arrows that the human may already have pressed, so only
        // the answer that has a key of its own is offered.
        let has_buttons = screen.lines().any(|line| line.contains("Allow once") && line.contains("Reject"));
        has_buttons.then(|| Menu {
            choices: vec![Choice { label: "Reject".into(), keys: vec!["\x1b".into()] }],
            ..Menu::default()
        })
    }
}
