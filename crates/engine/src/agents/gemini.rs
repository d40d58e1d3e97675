//! Gemini CLI. Status comes from its window title and hooks. It has no way to take an MCP
//! server or hooks per launch, so those come from an extension that the user agrees to once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use coppice_api::Usage;
use coppice_core::permission::Request;
use coppice_core::{Error, ErrorCode, Mode, Result, Speaker};
use coppice_terminal::Phase;
use serde_json::{Value, json};

use super::cli::*;
use super::menu::{self, Keys, Menu};
use super::profile::{Profile, read_settings, strings};

pub struct Gemini;

/// Any rule of the user's outranks it.
const POLICY: &str =
    "[[rule]]\nmcpName = \"coppice\"\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 0\n";

const SETTINGS: &str = ".gemini/settings.json";

const CARRIED: &[Carried] = &[
    Carried::whole(".gemini/oauth_creds.json"),
    Carried::whole(".gemini/google_accounts.json"),
    Carried {
        path: SETTINGS,
        keys: &["security", "privacy", "general", "model", "ui", "tools", "mcpServers"],
        servers: "mcpServers",
    },
];

/// The policies that Gemini would load by itself. It loads none of them once it is given a `--policy`.
fn policies(profile: &Profile) -> Result<Vec<PathBuf>> {
    let given = profile.options(&["--policy"]);
    let mut paths: Vec<_> =
        given.iter().flat_map(|list| list.split(',')).map(|path| profile.resolve(path.trim())).collect();
    if paths.is_empty() {
        for settings in [profile.settings(SETTINGS)?, read_settings(&profile.checkout.join(SETTINGS))?] {
            paths.extend(strings(&settings["policyPaths"]).into_iter().map(|path| profile.resolve(path)));
        }
    }
    if paths.is_empty() {
        paths.push(profile.place(".gemini/policies"));
    }
    paths.retain(|path| path.exists());
    Ok(paths)
}

/// Trusting a worktree runs the hooks and servers that the repository names, so that is for the user to say.
fn check_trusted(profile: &Profile) -> Result<()> {
    let project = read_settings(&profile.checkout.join(SETTINGS))?;
    let asks_nothing =
        ["hooks", "mcpServers", "tools", "policyPaths"].iter().all(|key| project[key].is_null());
    let folders = profile.settings(".gemini/trustedFolders.json")?;
    let rules = folders.as_object().into_iter().flatten().filter_map(|(path, level)| {
        let folder = if level == "TRUST_PARENT" { Path::new(path).parent()? } else { Path::new(path) };
        profile.checkout.starts_with(folder).then(|| (path.len(), level != "DO_NOT_TRUST"))
    });
    let trusts_all = profile.settings(SETTINGS)?["security"]["folderTrust"]["enabled"] == false
        || profile.variable("GEMINI_CLI_TRUST_WORKSPACE") == Some("true")
        || profile.has_flag(&["--skip-trust"]);
    if trusts_all || rules.max().map_or(asks_nothing, |(_, is_trusted)| is_trusted) {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::Untrusted,
        format!(
            "You have not told Gemini CLI to trust {}, so Coppice cannot have it trust a worktree",
            profile.checkout.display()
        ),
        "Run `gemini` there and trust the folder, or use a sandbox.",
    ))
}

impl Cli for Gemini {
    fn about(&self) -> About {
        About {
            name: "gemini",
            label: "Gemini CLI",
            tested: "0.72.0",
            package: "@google/gemini-cli",
            folder: ("GEMINI_CLI_HOME", ""),
            loads_late: true,
            reports_cost: false,
            hides_limit: true,
            to_allow: "give it `args = [\"--approval-mode\", \"auto_edit\"]` under [agents.gemini] in config.toml",
            acp: Some("--acp"),
            takes: &[],
            carried: CARRIED,
            rules: &[],
            cannot_fork: None,
        }
    }

    fn invoke(&self, launch: &Launch) -> Result<Invocation> {
        let mut call = Invocation::default();
        let policy = launch.files.join("gemini-policy.toml");
        if launch.sandbox.engine.is_none() {
            check_trusted(launch.profile)?;
        }
        call.reads = policies(launch.profile)?;
        call.merged = &["--policy"];
        if launch.is_unattended() {
            call.merged = &["--policy", "--approval-mode"];
            call.dropped = &["--yolo", "-y"];
            call.push(["--approval-mode", "yolo"]);
        }
        // These outrank the variable and the setting that turn its own sandbox off.
        match (launch.sandbox.is_seatbelt(), launch.is_unattended()) {
            (true, true) => call.dropped = &["--yolo", "-y", "--sandbox", "-s"],
            (true, false) => call.dropped = &["--sandbox", "-s"],
            (false, _) => {}
        }
        call.args.extend(call.reads.iter().map(|path| format!("--policy={}", path.display())));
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
            Mode::Print => call.push(["--output-format", "stream-json"]),
            _ if launch.prompt.is_empty() => {}
            _ => call.push([&format!("--prompt-interactive={}", launch.prompt)]),
        }
        call.titles = [("✋", Phase::Permission), ("✦", Phase::Working), ("◇", Phase::Idle)]
            .map(|(sign, phase)| (sign.into(), phase))
            .into();
        Ok(call)
    }

    fn acp_variables(&self, launch: &Launch) -> Result<Vec<(String, String)>> {
        if launch.sandbox.engine.is_none() {
            check_trusted(launch.profile)?;
        }
        Ok(vec![("GEMINI_CLI_TRUST_WORKSPACE".into(), "true".into())])
    }

    fn guard(&self, profile: &Profile) -> Result<Guard> {
        let settings = profile.settings(SETTINGS)?;
        let mode =
            profile.option(&["--approval-mode"]).or(settings["general"]["defaultApprovalMode"].as_str());
        let allowed =
            [strings(&settings["tools"]["allowed"]), profile.options(&["--allowed-tools"])].concat();
        let runs_unasked = profile.has_flag(&["--yolo", "-y"])
            || mode == Some("yolo")
            || allowed.contains(&"run_shell_command");
        Ok(match runs_unasked {
            true if policies(profile)?.is_empty() => Guard::Open,
            true => Guard::Selective,
            false if mode == Some("plan") => Guard::ReadOnly,
            false => Guard::Asks,
        })
    }

    fn needs(&self, name: &str, _: &Profile) -> bool {
        starts_with_any(
            name,
            "GEMINI_API_ GEMINI_MODEL GEMINI_TELEMETRY_ GEMINI_CLI_CUSTOM_HEADERS GOOGLE_API_KEY GOOGLE_GEMINI_ \
             GOOGLE_GENAI_ GOOGLE_VERTEX_ GOOGLE_CLOUD_ CODE_ASSIST_ENDPOINT",
        )
    }

    /// Gemini reads the first of these files that there is, for what its environment lacks.
    fn own_variables(&self, profile: &Profile) -> Result<Vec<(String, String)>> {
        let mut files = [".gemini/.env", ".env"].into_iter().map(|path| profile.place(path));
        let text = files.find_map(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
        let entries =
            text.lines().filter_map(|line| line.trim().trim_start_matches("export ").split_once('='));
        let unset = entries.filter(|(name, _)| profile.variable(name.trim()).is_none());
        Ok(unset
            .map(|(name, value)| (name.trim().into(), value.trim().trim_matches(['"', '\'']).into()))
            .collect())
    }

    fn settle_in(&self, _path: &str, settings: &mut Value, _worktree: &str) {
        // Its own sandbox cannot be started from within one.
        for setting in ["/tools/sandbox", "/security/toolSandboxing"] {
            settings.pointer_mut(setting).into_iter().for_each(|own| *own = false.into());
        }
    }

    fn hook(&self, payload: &Value) -> Heard {
        let mut heard = Heard::default();
        match payload["hook_event_name"].as_str().unwrap_or_default() {
            "BeforeAgent" => {
                heard.note.session = string(&payload["session_id"]);
                heard.note.transcript = string(&payload["transcript_path"]);
                heard.phase = Some((Phase::Working, None));
            }
            "SessionStart" => heard.note.started = true,
            "AfterAgent" => heard.note.reply = string(&payload["prompt_response"]),
            "Notification" if payload["notification_type"] == "ToolPermission" => {
                let details = &payload["details"];
                let phase = if details["type"] == "ask_user" { Phase::Question } else { Phase::Permission };
                let command = string(&details["command"]);
                let message = command.clone().or(string(&payload["message"])).unwrap_or_default();
                heard.phase = Some((phase, Some(message.clone())));
                let content = string(&details["fileDiff"]).or(string(&details["prompt"])).unwrap_or_default();
                let paths = string(&details["filePath"]).into_iter().collect();
                heard.note.request = Some(Request { message, command, paths, content });
            }
            "BeforeTool" if payload["tool_name"] == "ask_user" => {
                heard.questions = questions_in(&payload["tool_input"])
            }
            _ => {}
        }
        heard
    }

    fn answers(&self, payload: &Value, answers: Option<&[String]>) -> Value {
        json!({ "decision": "deny", "reason": answers_in_words(&payload["tool_input"], answers) })
    }

    fn limit_on(&self, screen: &str) -> Option<String> {
        let menu =
            self.menu(screen).filter(|menu| menu.choices.iter().any(|choice| choice.label == "Stop"))?;
        let said = menu.question.lines().skip_while(|line| !line.starts_with("Usage limit reached"));
        let said: Vec<_> = said.filter(|line| !line.starts_with('/')).collect();
        match said[..] {
            [] => None,
            [only] => Some(format!("{only} That is its daily quota.")),
            _ => Some(said.join("\n")),
        }
    }

    fn event(&self, event: &Value) -> Heard {
        let mut heard = Heard::default();
        match event["type"].as_str().unwrap_or_default() {
            "message" if event["role"] == "assistant" => heard.shown = string(&event["content"]),
            "tool_use" => heard.shown = Some(tool_line(&event["tool_name"], &event["parameters"])),
            // In print mode it is not given the tools that it would have to ask for.
            "tool_result"
                if matches!(
                    event["error"]["type"].as_str(),
                    Some("tool_not_registered" | "policy_violation")
                ) =>
            {
                let tool = event["tool_id"].as_str().and_then(|id| id.split("__").next());
                heard.note.refused = tool.map(str::to_owned);
            }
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
        let mut calls = HashSet::new();
        for record in records.filter(|record| record["type"] == "user" || record["type"] == "gemini") {
            let tokens = &record["tokens"];
            let used = Usage {
                input_tokens: tokens["input"].as_i64(),
                output_tokens: total(tokens, &["/output", "/thoughts"]),
                cost_usd: None,
            };
            if usage.insert(string(&record["id"]), used).is_none() {
                match record["type"] == "gemini" {
                    true => digest.said(Speaker::Agent, &words(&record["content"])),
                    false => digest.said(Speaker::User, &users_words(&record["content"])),
                }
            }
            for call in record["toolCalls"].as_array().into_iter().flatten() {
                if calls.insert(string(&call["id"])) {
                    digest.used(&call["name"], &call["args"]);
                }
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
        let mut hooks = json!({ "hooks": BTreeMap::from(["SessionStart", "BeforeAgent", "AfterAgent", "Notification"].map(|event| (event, &hook))) });
        let asking = json!({ "name": "coppice", "type": "command", "command": command, "timeout": LONGEST_HOOK_S * 1000 });
        hooks["hooks"]["BeforeTool"] = json!([{ "matcher": "ask_user", "hooks": [asking] }]);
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
