//! The words that Coppice says to agents. Everything starts with fixed words, because a CLI
//! takes a leading `-`, `!` or `/` as an option, a shell command or a slash command.

use std::path::Path;

use coppice_core::{Mode, Role, Sender};

use crate::store::{MessageRow, TaskRow};

const WORKTREE: &str = "You are in your own git worktree. Do not switch branch, merge into the target, push or use \
    git stash: the stash is shared with other agents. Coppice commits what you leave uncommitted, and a human reviews it.";

const COORDINATOR: &str = "You are a Coppice coordinator. While your children work you may end your turn instead of calling \
    `wait`: you will be woken when they need you. When every child has finished, call `report` with your answer.";

const READ_ONLY: &str =
    "You are in a scratch copy of the repository. Change nothing: only your summary is kept.";

const INTERVIEW: &str = "For now this is only an interview: change nothing, and write no code. Read what the task below \
    tells you to read. Then ask the user about each choice that it leaves open and that they would notice, such as \
    behaviour, wording and layout. Ask nothing that the task, the project or an earlier answer settles. Offer options, \
    say what each means, and recommend one.";
const BUILD: &str = " Your interview is over, and any answers are below. Now carry the task out. The worktree is new, and \
    may have changed since you read it.";
pub const REMINDER: &str = "You are idle and have not reported. If the task is finished, report it now. If you are \
    waiting for the user, use `ask`, or end your turn and they will be shown your words. This reminder answers nothing \
    and allows nothing.";

pub const CARRY_ON: &str = "You were interrupted. Carry on with your task from where you left off.";

fn interview(task: &TaskRow, has_mcp: bool) -> String {
    let asking = match has_mcp {
        true => {
            "Put all your questions in one call of the `ask` tool of the `coppice` MCP server, as `questions`."
        }
        false => {
            "File each with `coppice ask QUESTION --no-wait --option LABEL --describe MEANING --recommend LABEL`."
        }
    };
    let ending = if task.mode == Mode::Print { "end your turn" } else { "run `coppice report`" };
    format!(
        "This is a Coppice task. {INTERVIEW} {asking} Then, or if you have no questions, {ending}. You will be started again with the answers."
    )
}

fn briefing(task: &TaskRow, has_mcp: bool) -> String {
    if task.is_interview() {
        return interview(task, has_mcp);
    }
    let finishing = match (task.mode, has_mcp) {
        _ if task.conversation => "",
        (Mode::Print, _) => " When you have finished, end with a short summary.",
        (_, true) => {
            " When you have finished, call the `report` tool of the `coppice` MCP server with a short summary. \
            If you need a decision, call its `ask` tool."
        }
        (_, false) => " When you have finished, run `coppice report --summary TEXT`.",
    };
    let server = if has_mcp { "" } else { " The server's command is `coppice mcp`." };
    match task.role {
        Role::Worker if task.composition.is_read_only() => {
            format!("This is a Coppice task. {READ_ONLY}{finishing}")
        }
        Role::Worker => format!("This is a Coppice task. {WORKTREE}{finishing}"),
        Role::Coordinator => format!("{COORDINATOR}{server}\n\n{}", coppice_api::dispatch_rules()),
    }
}

pub fn message(message: &MessageRow) -> String {
    let from = match message.sender {
        Sender::Human => "the user",
        Sender::Coordinator => "your coordinator",
        Sender::Coppice => "Coppice",
    };
    format!("Message from {from}: {}", message.text)
}

/// The task and everything said since, for an agent that remembers nothing.
pub fn history(prompt: &str, messages: &[MessageRow]) -> String {
    let exchange = |sent: &MessageRow| match sent
        .reply
        .as_ref()
        .filter(|reply| !reply.is_empty() && prompt.is_empty())
    {
        Some(reply) => format!("{}\n\nYou replied: {reply}", message(sent)),
        None => message(sent),
    };
    let parts = [prompt.trim_end().to_owned()].into_iter().chain(messages.iter().map(exchange));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub fn whole(task: &TaskRow, has_mcp: bool, prompt: &str, messages: &[MessageRow]) -> String {
    let again = match task.builds() {
        1 if task.composition.interview_runs > 0 => BUILD,
        0 | 1 => "",
        _ => " The worktree holds the work done on this so far.",
    };
    let folder = task.place.folder.as_ref();
    let folder = folder
        .map(|folder| format!(" You start in {folder}, below the top of the repository."))
        .unwrap_or_default();
    format!("{}{folder}{again}\n\n{}\n", briefing(task, has_mcp), history(prompt, messages))
}

/// For a resumed conversation: only what is new.
pub fn resumed(messages: &[MessageRow]) -> String {
    match messages {
        [] => format!("Message from Coppice: {CARRY_ON}"),
        _ => messages.iter().map(message).collect::<Vec<_>>().join("\n\n"),
    }
}

pub fn by_file(path: &Path) -> String {
    format!(
        "Your instructions are too long to give here. Read all of the file {} (with the shell, if need be) and follow them.",
        path.display()
    )
}
