//! OpenCode. Everything comes from a small plugin, given per launch, that passes its events on.

use coppice_api::Usage;
use coppice_core::permission::Request;
use coppice_core::{Mode, Result};
use coppice_terminal::Phase;
use serde_json::{Value, json};

use super::cli::*;
use super::menu::{Choice, Menu};
use super::profile::{Profile, merge, parse_settings, read_settings, strings};

pub struct OpenCode;

const SETTINGS: &[&str] = &[
    "model",
    "small_model",
    "provider",
    "enabled_providers",
    "disabled_providers",
    "permission",
    "tools",
    "agent",
    "default_agent",
    "autoupdate",
    "share",
    "theme",
    "mcp",
];

const CARRIED: &[Carried] = &[
    Carried::whole(".local/share/opencode/auth.json"),
    Carried { path: ".config/opencode/config.json", keys: SETTINGS, servers: "mcp" },
    Carried { path: ".config/opencode/opencode.json", keys: SETTINGS, servers: "mcp" },
    Carried { path: ".config/opencode/opencode.jsonc", keys: SETTINGS, servers: "mcp" },
];

const LONGEST_RETRY_MS: i64 = 5 * 60 * 1000;

const CONTENT: &str = "OPENCODE_CONFIG_CONTENT";

fn from_variable(profile: &Profile, name: &str) -> Result<Value> {
    parse_settings(name, profile.variable(name).unwrap_or_default())
}

/// The user's rules for tools, from each place that OpenCode reads, the weakest first.
fn permissions(profile: &Profile) -> Result<Value> {
    let own = CARRIED[1..].iter().map(|carried| profile.place(carried.path));
    let named = profile.variable("OPENCODE_CONFIG").map(|path| profile.resolve(path));
    let project = ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];
    let mut settings = json!({});
    for file in own.chain(named).chain(project.map(|path| profile.checkout.join(path))) {
        merge(&mut settings, read_settings(&file)?);
    }
    merge(&mut settings, from_variable(profile, CONTENT)?);
    let agent = profile.option(&["--agent"]).or(settings["default_agent"].as_str()).unwrap_or("build");
    let mut rules = json!({});
    let layers = [
        &settings["permission"],
        &from_variable(profile, "OPENCODE_PERMISSION")?,
        &settings["agent"][agent]["permission"],
    ];
    for layer in layers {
        merge(&mut rules, if layer.is_string() { json!({ "*": layer }) } else { layer.clone() });
    }
    Ok(rules)
}

fn request(asked: &Value) -> Request {
    let kind = asked["permission"].as_str().unwrap_or("tool");
    let details = &asked["metadata"];
    let command = string(&details["command"]).filter(|_| kind == "bash");
    let patterns = strings(&asked["patterns"]);
    let mut request = Request {
        message: format!("{kind}: {}", command.clone().unwrap_or(patterns.join(", "))),
        command,
        ..Request::default()
    };
    if kind == "edit" {
        request.content = string(&details["diff"]).unwrap_or_default();
        // A patch may move a file, and the path is then not all that it changes.
        request.paths =
            string(&details["filepath"]).filter(|_| details["files"].is_null()).into_iter().collect();
    }
    request
}

impl Cli for OpenCode {
    fn about(&self) -> About {
        About {
            name: "opencode",
            label: "OpenCode",
            tested: "1.19.5",
            package: "opencode-ai",
            folder: ("OPENCODE_CONFIG_DIR", ".config/opencode"),
            loads_late: false,
            reports_cost: true,
            hides_limit: false,
            to_allow: "set them to \"allow\" under `permission` in opencode.json",
            acp: Some("acp"),
            takes: &[],
            carried: CARRIED,
            rules: &[],
            cannot_fork: Some("it runs a forked session in the original's folder"),
        }
    }

    fn invoke(&self, launch: &Launch) -> Result<Invocation> {
        let mut call = Invocation::default();
        let plugin = launch.files.join("opencode-plugin.js");
        let server = json!({ "type": "local", "command": [launch.coppice, "mcp"], "timeout": 120_000 });
        // The plugin adds these to the user's rules. In the settings, they would replace a rule that is one word.
        let folders: Vec<_> = [launch.files].into_iter().chain(launch.shared).collect();
        call.env.push(("COPPICE_FOLDERS".into(), json!(folders).to_string()));
        call.env.push(("COPPICE_TRANSCRIPT".into(), launch.transcript.display().to_string()));
        let mut config = from_variable(launch.profile, CONTENT)?;
        merge(&mut config, json!({ "mcp": { "coppice": server }, "plugin": [plugin] }));
        call.env.push((CONTENT.into(), config.to_string()));
        call.reads
            .extend(launch.profile.variable("OPENCODE_CONFIG").map(|path| launch.profile.resolve(path)));
        call.files.push((plugin, include_str!("opencode-plugin.js").into()));
        if launch.mode == Mode::Print {
            call.push(["run", "--format", "json"]);
        }
        if launch.is_unattended() {
            call.dropped = &["--auto"];
            call.push(["--auto"]);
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
        Ok(call)
    }

    /// Unless it is told to, it asks nothing.
    fn guard(&self, profile: &Profile) -> Result<Guard> {
        let rules = permissions(profile)?;
        let usual = |tool: &str| {
            let mut found =
                [&rules[tool], &rules[tool]["*"], &rules["*"]].into_iter().filter_map(Value::as_str);
            found.next().unwrap_or("allow")
        };
        let never_asks = profile.has_flag(&["--dangerously-skip-permissions", "--auto", "--yolo"]);
        let has_exceptions = rules["bash"].as_object().into_iter().flatten().any(|(_, rule)| rule != "allow");
        Ok(match usual("bash") {
            "deny" if usual("edit") == "deny" => Guard::ReadOnly,
            "deny" => Guard::Asks,
            "ask" if !never_asks => Guard::Asks,
            _ if has_exceptions => Guard::Selective,
            _ => Guard::Open,
        })
    }

    fn needs(&self, name: &str, _: &Profile) -> bool {
        let providers = "ANTHROPIC_ OPENAI_ OPENROUTER_ GEMINI_API_KEY GOOGLE_GENERATIVE_AI_ AWS_BEARER_TOKEN_BEDROCK AWS_REGION";
        starts_with_any(name, providers)
            || starts_with_any(name, "OPENCODE_PERMISSION OPENCODE_DISABLE_")
            || name == "OPENCODE_CONFIG"
    }

    fn settle_in(&self, path: &str, settings: &mut Value, _worktree: &str) {
        let sign_ins = settings.as_object_mut().filter(|_| path.ends_with("auth.json")).into_iter().flatten();
        // GitHub's is a lasting token, which each request needs.
        for (_, sign_in) in sign_ins.filter(|(provider, _)| !provider.starts_with("github-copilot")) {
            withhold(sign_in, "/refresh");
        }
    }

    fn hook(&self, payload: &Value) -> Heard {
        let mut heard = Heard::default();
        let about = &payload["properties"];
        heard.phase = match payload["type"].as_str().unwrap_or_default() {
            "session.status" if about["status"]["type"] == "idle" => Some((Phase::Idle, None)),
            "session.status" => {
                heard.note.session = string(&about["sessionID"]);
                heard.note.transcript = string(&payload["transcript"]);
                // It would wait that long by itself, and seem to be at work.
                let next = about["status"]["next"].as_i64();
                heard.note.resets_at = next.filter(|next| *next > coppice_api::now() + LONGEST_RETRY_MS);
                heard.note.error = heard
                    .note
                    .resets_at
                    .map(|_| format!("Usage limit reached: {}", words(&about["status"]["message"])));
                Some((Phase::Working, None))
            }
            "session.error" if about["error"]["name"] == "MessageAbortedError" => None,
            "session.error" => Some((Phase::Error, string(&about["error"]["data"]["message"]))),
            "permission.asked" => {
                let request = request(about);
                let message = request.message.clone();
                heard.note.request = Some(request).filter(|_| payload["is_ambiguous"] != true);
                Some((Phase::Permission, Some(message).filter(|_| heard.note.request.is_some())))
            }
            "coppice.questions" => {
                heard.questions = questions_in(about);
                None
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

    fn answers(&self, payload: &Value, answers: Option<&[String]>) -> Value {
        answers_in_words(&payload["properties"], answers).into()
    }

    fn digest(&self, records: &mut dyn Iterator<Item = Value>) -> Digest {
        Digest::of_turns(records)
    }

    fn event(&self, event: &Value) -> Heard {
        let mut heard = Heard::default();
        let part = &event["part"];
        heard.note.error = string(&event["error"]["data"]["message"]);
        if part["state"]["error"]
            .as_str()
            .is_some_and(|error| error.starts_with("The user rejected permission"))
        {
            heard.note.refused = string(&part["tool"]);
        }
        heard.shown = match event["type"].as_str() {
            Some("tool_use") => Some(tool_line(&part["tool"], &part["state"]["input"])),
            _ => string(&part["text"]).or(heard.note.error.clone()),
        };
        heard
    }

    fn menu(&self, screen: &str) -> Option<Menu> {
        // The human may have moved to another button. Enter then refuses, or opens a second dialog, and never allows more.
        let has_buttons = screen.lines().any(|line| line.contains("Allow once") && line.contains("Reject"));
        let (_, dialog) = screen.rsplit_once("Permission required").filter(|_| has_buttons)?;
        let lines = dialog.lines().take_while(|line| !line.contains("Allow once"));
        let lines = lines.map(|line| line.trim_matches([' ', '┃'])).filter(|line| !line.is_empty());
        let choice = |(label, key): (&str, &str)| Choice { label: label.into(), keys: vec![key.into()] };
        Some(Menu {
            question: lines.collect::<Vec<_>>().join("\n"),
            choices: [("Allow once", "\r"), ("Reject", "\x1b")].map(choice).into(),
        })
    }
}
