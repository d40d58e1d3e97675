//! Codex. Status comes from its OSC 7501 reports, and the session and the reply from its
//! transcript. Its hooks would each need the user's review, and `notify` would replace theirs.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use coppice_api::Usage;
use coppice_core::permission::Request;
use coppice_core::{Mode, Result, Speaker};
use serde_json::{Value, json};

use super::cli::*;
use super::menu::{self, Keys, Menu};
use super::profile::{Profile, merge, parse_settings, strings};

pub struct Codex;

const CARRIED: &[Carried] = &[
    Carried::whole(".codex/auth.json"),
    Carried {
        path: ".codex/config.toml",
        keys: &[
            "model",
            "model_provider",
            "model_providers",
            "model_reasoning_effort",
            "openai_base_url",
            "chatgpt_base_url",
            "forced_login_method",
            "approval_policy",
            "sandbox_mode",
            "sandbox_workspace_write",
            "permissions",
            "default_permissions",
            "shell_environment_policy",
            "web_search",
            "tools",
            "profile",
            "profiles",
            "analytics",
            "feedback",
            "features",
            "check_for_update_on_startup",
            "mcp_servers",
        ],
        servers: "mcp_servers",
    },
];

/// The user's `config.toml`, under their chosen profile and their `-c` options.
fn effective(profile: &Profile) -> Result<Value> {
    let mut settings = profile.settings(".codex/config.toml")?;
    if let Some(name) =
        profile.option(&["--profile", "-p"]).map(str::to_owned).or(string(&settings["profile"]))
    {
        let chosen = settings["profiles"][&name].clone();
        merge(&mut settings, chosen);
        merge(&mut settings, profile.settings(&format!(".codex/{name}.config.toml"))?);
    }
    for (key, value) in
        profile.options(&["--config", "-c"]).iter().filter_map(|option| option.split_once('='))
    {
        // As Codex has it, a value that is not TOML is text.
        let read = |value: &str| parse_settings("option.toml", &format!("{key} = {value}"));
        if let Ok(option) = read(value).or_else(|_| read(&json!(value).to_string())) {
            let place = format!("/{}", key.trim().replace('.', "/"));
            settings.pointer_mut(&place).into_iter().for_each(|earlier| *earlier = Value::Null);
            merge(&mut settings, option);
        }
    }
    Ok(settings)
}

/// Whether Codex would not run a command, or its own sandbox would not let that write.
fn was_stopped(command: &Value) -> bool {
    let output = command["aggregated_output"].as_str().unwrap_or_default().to_lowercase();
    let could_not_write =
        ["read-only file system", "operation not permitted"].iter().any(|error| output.contains(error));
    command["status"] == "declined" || (command["exit_code"] != 0 && could_not_write)
}

impl Cli for Codex {
    fn about(&self) -> About {
        About {
            name: "codex",
            label: "Codex",
            tested: "0.177.3",
            package: "@openai/codex",
            folder: ("CODEX_HOME", ".codex"),
            loads_late: false,
            reports_cost: false,
            hides_limit: false,
            to_allow: "set `sandbox_mode = \"workspace-write\"` in ~/.codex/config.toml",
            acp: None,
            takes: &[],
            carried: CARRIED,
            rules: &[".codex/rules"],
            cannot_fork: None,
        }
    }

    fn invoke(&self, launch: &Launch) -> Result<Invocation> {
        let mut call = Invocation::default();
        match launch.mode {
            // A shared daemon would run this agent's commands in another agent's environment.
            Mode::Interactive | Mode::Acp => call.push(["--no-daemon"]),
            Mode::Print => call.push(["exec", "--json"]),
        }
        if launch.is_unattended() {
            call.merged = &["--sandbox", "-s", "--ask-for-approval", "-a"];
            call.dropped = &["--full-auto", "--yolo", "--dangerously-bypass-approvals-and-sandbox"];
            call.push(["--dangerously-bypass-approvals-and-sandbox"]);
        }
        // Without `-C`, a resumed or forked session offers to go back to its old folder.
        call.push(["-C", &launch.worktree.to_string_lossy()]);
        if let Some(shared) = launch.shared {
            let settings = effective(launch.profile)?;
            let mut roots = json!(strings(&settings["sandbox_workspace_write"]["writable_roots"]));
            merge(&mut roots, json!([shared]));
            call.push(["-c", &format!("sandbox_workspace_write.writable_roots={roots}")]);
        }
        match launch.conversation {
            Conversation::New => {}
            Conversation::Resume(session) => call.push(["resume", session]),
            Conversation::Fork { session, .. } => call.push(["fork", session]),
        }
        let command = json!(launch.coppice);
        let variables = json!(PASSED_ON);
        let server = format!(
            r#"{{command={command},args=["mcp"],env_vars={variables},default_tools_approval_mode="approve"}}"#
        );
        call.push(["-c", &format!("mcp_servers.coppice={server}")]);
        launch.model.into_iter().for_each(|model| call.push([&format!("--model={model}")]));
        call.push(["--", if launch.mode == Mode::Print { "-" } else { launch.prompt }]);
        Ok(call)
    }

    fn guard(&self, profile: &Profile) -> Result<Guard> {
        let settings = effective(profile)?;
        Ok(match profile.option(&["--sandbox", "-s"]).or(settings["sandbox_mode"].as_str()) {
            _ if profile.has_flag(&["--dangerously-bypass-approvals-and-sandbox", "--yolo"]) => Guard::Open,
            Some("danger-full-access") => Guard::Open,
            Some("read-only") => Guard::ReadOnly,
            _ => Guard::Asks,
        })
    }

    fn asks_through_own_sandbox(&self) -> bool {
        true
    }

    fn needs(&self, name: &str, _: &Profile) -> bool {
        starts_with_any(name, "OPENAI_ CODEX_API_KEY CODEX_CA_CERTIFICATE")
    }

    fn event(&self, event: &Value) -> Heard {
        let mut heard = Heard::default();
        let item = &event["item"];
        match (event["type"].as_str().unwrap_or_default(), item["type"].as_str().unwrap_or_default()) {
            ("thread.started", _) => heard.note.session = string(&event["thread_id"]),
            ("turn.failed", _) => heard.note.error = string(&event["error"]["message"]),
            ("item.completed", "agent_message") => heard.note.reply = string(&item["text"]),
            ("item.completed", "file_change") if item["status"] != "completed" => {
                heard.note.refused = Some("apply_patch".into())
            }
            ("item.completed", "command_execution") if was_stopped(item) => {
                heard.note.refused = Some("shell".into())
            }
            ("item.started", "command_execution") => {
                heard.shown = Some(tool_line(&json!("shell"), &item["command"]))
            }
            ("item.started", "mcp_tool_call") => {
                heard.shown = Some(tool_line(&item["tool"], &item["arguments"]))
            }
            _ => {}
        }
        heard.shown = heard.shown.or(heard.note.reply.clone()).or(heard.note.error.clone());
        heard
    }

    fn settle_in(&self, path: &str, settings: &mut Value, worktree: &str) {
        if path.ends_with("config.toml") {
            settings["projects"] = json!({ worktree: { "trust_level": "trusted" } });
        } else {
            withhold(settings, "/tokens/refresh_token");
        }
    }

    fn menu(&self, screen: &str) -> Option<Menu> {
        // A number chooses in some of its dialogs, and only moves the pointer in others.
        menu::numbered(screen, Some('›'), Keys::ArrowsAndEnter)
    }

    /// What wraps on the screen cannot be read back exactly, so it gives no command and no paths.
    fn request_on(&self, screen: &str) -> Option<Request> {
        let lines: Vec<_> = screen.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let top = lines.iter().position(|line| line.starts_with("Would you like to "))?;
        let end = lines.iter().rposition(|line| line.trim_start_matches(['›', ' ']).starts_with("1. "))?;
        let dialog = lines.get(top..end)?;
        let from = |start: &str| Some(&dialog[dialog.iter().position(|line| line.starts_with(start))?..]);
        let mut request = Request { message: dialog.join("\n"), ..Request::default() };
        if lines[top].ends_with("run the following command?") {
            if let [only] = from("$ ")? {
                request.command = Some(only[2..].to_owned()).filter(|command| !command.contains('…'));
            }
        } else if lines[top].ends_with("make the following edits?") {
            let path = |line: &&str| line.strip_prefix("Destination: ").map(str::to_owned);
            request.paths =
                from("Destination: ").and_then(|rest| rest.iter().map(path).collect()).unwrap_or_default();
            let patch = lines[..top].iter().rposition(|line| line.starts_with("• ")).unwrap_or(0);
            request.content = lines[patch..top].join("\n");
        }
        Some(request)
    }

    fn asks_trust(&self, profile: &Profile) -> bool {
        let projects = effective(profile).unwrap_or_default()["projects"].take();
        projects[&*profile.checkout.to_string_lossy()]["trust_level"].is_null()
    }

    fn digest(&self, records: &mut dyn Iterator<Item = Value>) -> Digest {
        let mut digest = Digest::default();
        for record in records {
            let payload = &record["payload"];
            match (payload["type"].as_str(), payload["role"].as_str()) {
                (Some("message"), Some("user")) => {
                    digest.said(Speaker::User, &users_words(&payload["content"]))
                }
                (Some("message"), Some("assistant")) => {
                    digest.said(Speaker::Agent, &words(&payload["content"]))
                }
                (Some("custom_tool_call"), _) => digest.used(&payload["name"], &payload["input"]),
                (Some("function_call"), _) => digest.used(&payload["name"], &payload["arguments"]),
                (Some("task_complete"), _) => {
                    digest.error = string(&payload["error"]["message"]).or(string(&payload["error"]))
                }
                (Some("token_count"), _) if payload["info"].is_object() => {
                    let used = &payload["info"]["total_token_usage"];
                    digest.usage = Usage {
                        input_tokens: used["input_tokens"].as_i64(),
                        output_tokens: used["output_tokens"].as_i64(),
                        cost_usd: None,
                    };
                }
                _ => {}
            }
        }
        digest
    }

    fn find_session(&self, folder: &Path, worktree: &Path, since: i64) -> Option<(String, String)> {
        // Transcripts are in sessions/YYYY/MM/DD, under names that sort by when they began.
        let mut paths = vec![folder.join("sessions")];
        for _ in 0..4 {
            paths = paths
                .iter()
                .filter_map(|path| fs::read_dir(path).ok())
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .collect();
        }
        let recent = |path: &PathBuf| {
            path.symlink_metadata()
                .ok()
                .filter(|found| found.is_file())
                .and_then(|found| found.modified().ok())
                .is_some_and(|at| coppice_api::millis(at) >= since)
        };
        paths.retain(recent);
        paths.sort();
        paths.iter().rev().find_map(|path| {
            let first: Value =
                serde_json::from_str(&BufReader::new(fs::File::open(path).ok()?).lines().next()?.ok()?)
                    .ok()?;
            let meta = &first["payload"];
            // A sub-agent's session has the same folder, and an object as its source.
            let is_own = Path::new(meta["cwd"].as_str()?) == worktree && !meta["source"].is_object();
            Some((string(&meta["id"]).filter(|_| is_own)?, path.to_string_lossy().into_owned()))
        })
    }
}
