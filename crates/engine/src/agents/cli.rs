//! The seam between Coppice and a real agent CLI.

use std::path::{Path, PathBuf};

use coppice_api::{Turn, Usage, env};
use coppice_core::permission::Request;
use coppice_core::questions::{Choice, Question};
use coppice_core::sandbox::Sandbox;
use coppice_core::{Mode, Result, Speaker};
use coppice_terminal::Phase;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::menu::Menu;
use super::profile::Profile;

/// The variables that `coppice mcp` and `coppice hook` need from the agent that starts them.
pub const PASSED_ON: [&str; 4] = [env::HOME, env::TASK, env::TOKEN, env::HOLDER];

/// How long a hook may wait for the human: three weeks, which is about what a timer in JavaScript can hold.
pub(super) const LONGEST_HOOK_S: u32 = 21 * 24 * 60 * 60;

/// What an agent's own question tool is told in an interview.
pub const QUESTIONS_FILED: &str =
    "Your questions are filed. End your turn; you will be started again with the answers.";

/// Within a sandbox's home.
pub const KEY_FILE: &str = ".coppice-key";

/// From the tightest to the loosest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    ReadOnly,
    /// It asks before a command, or runs it in a sandbox of its own.
    Asks,
    /// It runs any command unasked, but for those that the user has listed.
    Selective,
    Open,
}

pub trait Cli: Sync {
    fn about(&self) -> About;

    /// The arguments that follow the user's own, and what else the launch needs.
    fn invoke(&self, launch: &Launch) -> Result<Invocation>;

    /// How much it may do without asking, as the user has set it up.
    fn guard(&self, profile: &Profile) -> Result<Guard>;

    /// Whether it needs this variable to reach its model. A sandbox gets no others of the user's.
    fn needs(&self, name: &str, profile: &Profile) -> bool;

    /// The variables that its own settings add to those that it is started with.
    fn own_variables(&self, _profile: &Profile) -> Result<Vec<(String, String)>> {
        Ok(Vec::new())
    }

    /// A command of the user's that prints its API key. A sandbox gets what it prints, in [`KEY_FILE`].
    fn key_command(&self, _profile: &Profile) -> Result<Option<String>> {
        Ok(None)
    }

    /// Whether it asks only for what its own sandbox stops, and so would ask for nothing without one.
    fn asks_through_own_sandbox(&self) -> bool {
        false
    }

    /// What it keeps in the Keychain on macOS, and in its carried files elsewhere.
    fn keychain_items(&self, _profile: &Profile) -> Vec<KeychainItem> {
        Vec::new()
    }

    /// Reads what one of its hooks was given.
    fn hook(&self, _payload: &Value) -> Heard {
        Heard::default()
    }

    /// What a hook prints to give its question tool the answers. There are none in an interview.
    fn answers(&self, _payload: &Value, _answers: Option<&[String]>) -> Value {
        Value::Null
    }

    /// What the dialog on `screen` is about, for a CLI whose hooks do not say.
    fn request_on(&self, _screen: &str) -> Option<Request> {
        None
    }

    /// The words of the dialog on `screen`, if the CLI's `message` about it does not say what it asks.
    fn unnamed_dialog(&self, _message: &str, _screen: &str, _menu: &Menu) -> Option<String> {
        None
    }

    /// For a CLI that seems to be at work while it shows that its usage limit is reached: what it shows.
    fn limit_on(&self, _screen: &str) -> Option<String> {
        None
    }

    /// Whether it will open with a dialog whose answer holds for all worktrees of the repository.
    fn asks_trust(&self, _profile: &Profile) -> bool {
        false
    }

    /// The transcripts of the sub-agents of the conversation in `transcript`.
    fn helpers(&self, _transcript: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Reads one line of its print mode's JSON output.
    fn event(&self, event: &Value) -> Heard;

    /// Reads its transcript, one JSON value a line.
    fn digest(&self, _records: &mut dyn Iterator<Item = Value>) -> Digest {
        Digest::default()
    }

    /// For a CLI that does not announce its session: the id and transcript of the one in `worktree`.
    fn find_session(&self, _folder: &Path, _worktree: &Path, _since: i64) -> Option<(String, String)> {
        None
    }

    /// The menu at the bottom of `screen`, if there is one.
    fn menu(&self, screen: &str) -> Option<Menu>;

    /// The variables that it needs in order to speak the Agent Client Protocol in a worktree.
    fn acp_variables(&self, _launch: &Launch) -> Result<Vec<(String, String)>> {
        Ok(Vec::new())
    }

    /// Changes the copy of a carried file so that it works in `worktree` without asking to be trusted.
    fn settle_in(&self, _path: &str, _settings: &mut Value, _worktree: &str) {}

    fn one_time_step(&self, _folder: &Path, _coppice: &Path) -> Option<OneTimeStep> {
        None
    }
}

pub struct About {
    pub name: &'static str,
    pub label: &'static str,
    /// The version that the tests run.
    pub tested: &'static str,
    pub package: &'static str,
    /// The variable that moves its own folder, and that folder's usual place in the user's home.
    pub folder: (&'static str, &'static str),
    /// Why it cannot fork a conversation into another worktree, if it cannot.
    pub cannot_fork: Option<&'static str>,
    /// In interactive mode it may send a prompt from its arguments before it has loaded the
    /// conversation, so that prompt has to be typed once it has finished starting.
    pub loads_late: bool,
    /// In print mode it says what it cost in dollars.
    pub reports_cost: bool,
    /// It needs [`Cli::limit_on`].
    pub hides_limit: bool,
    /// What lets it change files in print mode, as the end of a sentence.
    pub to_allow: &'static str,
    /// The argument that has it speak the Agent Client Protocol, if it can.
    pub acp: Option<&'static str>,
    /// Which of a sandbox's `tools`, `effort` and `max_budget` it can be held to.
    pub takes: &'static [&'static str],
    /// The files of the user's home that it needs in a sandbox.
    pub carried: &'static [Carried],
    /// Folders of the user's home whose files of rules a sandbox gets as they are.
    pub rules: &'static [&'static str],
}

/// A JSON or TOML file, of which a sandbox gets a filtered copy.
pub struct Carried {
    pub path: &'static str,
    /// The only top-level keys to copy. Empty means all.
    pub keys: &'static [&'static str],
    /// The key of its MCP servers, of which only those that the sandbox names are copied.
    pub servers: &'static str,
}

pub struct KeychainItem {
    pub service: String,
    /// The carried file that it belongs in.
    pub path: &'static str,
    /// Its key in that file. With none, it is the whole file.
    pub key: Option<&'static str>,
}

impl Carried {
    pub(super) const fn whole(path: &'static str) -> Self {
        Self { path, keys: &[], servers: "" }
    }
}

pub struct Launch<'a> {
    pub mode: Mode,
    pub model: Option<&'a str>,
    pub conversation: Conversation<'a>,
    /// For interactive mode. In print mode the prompt comes on standard input.
    pub prompt: &'a str,
    /// The prompt for a conversation that turns out to be gone.
    pub whole_prompt: &'a str,
    /// Where the conversation is written down, for a CLI that keeps no transcript which Coppice can read.
    pub transcript: &'a Path,
    pub worktree: &'a Path,
    /// A folder outside the worktree with prompts too long for an argument or a paste.
    pub files: &'a Path,
    /// A folder outside the worktree that it may write to.
    pub shared: Option<&'a Path>,
    pub sandbox: &'a Sandbox,
    /// The most that this run may spend, in dollars.
    pub budget_usd: Option<f64>,
    pub coppice: &'a str,
    pub profile: &'a Profile,
    /// It is to judge the files in its worktree, so it must take no settings from them.
    pub is_judge: bool,
}

impl Launch<'_> {
    /// Prompts are never turned off on the host.
    pub fn is_unattended(&self) -> bool {
        self.sandbox.engine.is_some() && self.sandbox.is_unattended()
    }
}

#[derive(Clone, Copy)]
pub enum Conversation<'a> {
    New,
    Resume(&'a str),
    Fork { session: &'a str, transcript: Option<&'a str> },
}

#[derive(Default)]
pub struct Invocation {
    /// What runs the CLI, whose command follows.
    pub wrapper: Vec<String>,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub titles: Vec<(String, Phase)>,
    /// Files to write before it starts.
    pub files: Vec<(PathBuf, String)>,
    /// Options of the user's whose values are merged into `args`.
    pub merged: &'static [&'static str],
    /// Flags of the user's that would clash with `args`.
    pub dropped: &'static [&'static str],
    /// Files of the user's that `args` name, which a sandbox must be able to read.
    pub reads: Vec<PathBuf>,
}

impl Invocation {
    pub(super) fn push<const N: usize>(&mut self, args: [&str; N]) {
        self.args.extend(args.map(str::to_owned));
    }
}

#[derive(Default)]
pub struct Heard {
    pub phase: Option<(Phase, Option<String>)>,
    pub note: Note,
    /// What to show in the terminal for a print-mode event.
    pub shown: Option<String>,
    /// Its own question tool asks these. The hook files them, and waits for the answers.
    pub questions: Vec<Question>,
    /// The hook should hold the CLI up until it has listed its MCP tools.
    pub await_tools: bool,
}

/// Facts that travel through the holder's record to the engine.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub session: Option<String>,
    pub transcript: Option<String>,
    pub reply: Option<String>,
    /// Of one turn or step.
    pub usage: Option<Usage>,
    /// Of the whole conversation so far.
    pub total_cost_usd: Option<f64>,
    pub error: Option<String>,
    pub background: Option<bool>,
    pub request: Option<Request>,
    /// A tool that it was refused because nobody could be asked.
    pub refused: Option<String>,
    /// When its usage limit resets.
    pub resets_at: Option<i64>,
    /// The CLI has finished starting.
    pub started: bool,
}

#[derive(Default)]
pub struct Digest {
    pub turns: Vec<Turn>,
    pub reply: Option<String>,
    /// What the last turn failed with.
    pub error: Option<String>,
    pub usage: Usage,
}

impl Digest {
    /// The whole conversation, for reading.
    pub fn text(&self) -> String {
        self.turns.iter().map(|turn| format!("{turn}\n\n")).collect()
    }

    pub(super) fn said(&mut self, from: Speaker, words: &str) {
        if !words.trim().is_empty() {
            self.turns.push(Turn { from, text: words.trim().into() });
            self.reply = (from == Speaker::Agent).then(|| words.to_owned());
        }
    }

    pub(super) fn used(&mut self, tool: &Value, input: &Value) {
        self.turns.push(Turn { from: Speaker::Tool, text: tool_line(tool, input).replacen("● ", "", 1) });
    }

    /// Reads a transcript that Coppice has written itself.
    pub(super) fn of_turns(records: &mut dyn Iterator<Item = Value>) -> Self {
        let mut digest = Self::default();
        for turn in records.filter_map(|record| serde_json::from_value::<Turn>(record).ok()) {
            digest.said(turn.from, &turn.text);
        }
        digest
    }
}

pub struct OneTimeStep {
    pub explanation: String,
    pub files: Vec<(PathBuf, String)>,
}

impl OneTimeStep {
    /// It was done once, though perhaps by another version of Coppice.
    pub fn is_agreed(&self) -> bool {
        self.files.iter().all(|(path, _)| path.is_file())
    }

    pub fn is_done(&self) -> bool {
        let read = |json: &str| serde_json::from_str::<Value>(json).ok();
        self.files
            .iter()
            .all(|(path, text)| std::fs::read_to_string(path).is_ok_and(|found| read(&found) == read(text)))
    }
}

/// `starts` are separated by spaces.
pub fn starts_with_any(name: &str, starts: &str) -> bool {
    starts.split_whitespace().any(|start| name.starts_with(start))
}

/// A refresh token works once, so a sandbox that used its copy would sign the user out.
pub(super) fn withhold(sign_in: &mut Value, refresh_token: &str) {
    sign_in.pointer_mut(refresh_token).into_iter().for_each(|token| *token = "".into());
}

pub(super) fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// The text of a message whose content is a string or a list of blocks.
pub(super) fn words(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().filter_map(|block| block["text"].as_str());
    string(content).unwrap_or_else(|| blocks.collect::<Vec<_>>().join("\n"))
}

/// The same for a message that is stored as the user's, without the context that the CLI put in it.
pub(super) fn users_words(content: &Value) -> String {
    let mut text = words(content);
    for tag in
        ["system-reminder", "environment_context", "session_context", "task-notification", "INSTRUCTIONS"]
    {
        let (opening, closing) = (format!("<{tag}>"), format!("</{tag}>"));
        let mut parts = text.split(&opening);
        let first = parts.next().unwrap_or_default().to_owned();
        text =
            parts.fold(first, |kept, part| kept + part.split_once(&closing).map_or(part, |(_, after)| after));
    }
    let lines = text.lines().filter(|line| !line.starts_with("# AGENTS.md instructions for "));
    lines.collect::<Vec<_>>().join("\n")
}

/// The questions of a call of a CLI's own question tool. They all have much the same shape.
pub fn questions_in(input: &Value) -> Vec<Question> {
    let question = |asked: &Value| {
        let labelled = |label: &str| Choice { label: label.into(), ..Choice::default() };
        let choice = |option: &Value| Choice {
            description: string(&option["description"]).unwrap_or_default(),
            ..labelled(option["label"].as_str().unwrap_or_default())
        };
        let mut options: Vec<_> = match asked["type"].as_str() {
            Some("yesno") => vec![labelled("Yes"), labelled("No")],
            _ => asked["options"].as_array().into_iter().flatten().map(choice).collect(),
        };
        // Their models are told to mark one in this way.
        if let Some(option) = options.iter_mut().find(|option| option.label.ends_with("(Recommended)")) {
            option.recommended = true;
        }
        let multiple = asked["multiSelect"] == true || asked["multiple"] == true;
        Question { question: string(&asked["question"]).unwrap_or_default(), options, multiple }
    };
    input["questions"].as_array().into_iter().flatten().map(question).collect()
}

/// For a question tool that can only be stopped with a reason.
pub(super) fn answers_in_words(input: &Value, answers: Option<&[String]>) -> String {
    let Some(answers) = answers else {
        return QUESTIONS_FILED.into();
    };
    let exchange =
        |(asked, answer): (Question, &String)| coppice_core::questions::exchange(&asked.question, answer);
    let exchanges: String = questions_in(input).into_iter().zip(answers).map(exchange).collect();
    format!("The user has answered in Coppice, so do not ask again.\n{exchanges}")
}

/// A change to a file, as the lines from the first that differs to the last.
pub fn change(before: &str, after: &str) -> String {
    let before: Vec<_> = before.lines().collect();
    let after: Vec<_> = after.lines().collect();
    let start = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    let from_the_end = before[start..].iter().rev().zip(after[start..].iter().rev());
    let end = from_the_end.take_while(|(old, new)| old == new).count();
    let removed = before[start..before.len() - end].iter().map(|line| format!("-{line}\n"));
    removed.chain(after[start..after.len() - end].iter().map(|line| format!("+{line}\n"))).collect()
}

/// The sum of those `keys` that are present; `None` if none is.
pub(super) fn total(counts: &Value, keys: &[&str]) -> Option<i64> {
    keys.iter().filter_map(|key| counts.pointer(key)?.as_i64()).reduce(i64::saturating_add)
}

pub(super) fn tool_line(name: &Value, input: &Value) -> String {
    format!("● {} {}", name.as_str().unwrap_or("tool"), coppice_core::text::one_line(&input.to_string(), 100))
}
