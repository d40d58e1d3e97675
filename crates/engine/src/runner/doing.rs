//! Says what each working agent is doing, for as long as a window is there to show it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use coppice_core::{Activity, Mode, Result, Speaker, State, TaskId, text};

use super::transcript;
use crate::engine::Engine;
use crate::store::{Process, TaskRow, Touched};
use crate::support::OrWarn;

/// An agent's output causes no commit, so it is looked at this often while any agent works. Each change makes the
/// window read the project again, which can delay a key's echo.
const BETWEEN_LOOKS: Duration = Duration::from_secs(5);
const LONGEST: usize = 120;

pub async fn follow(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    let mut printed = HashMap::new();
    loop {
        commits.catch_up();
        let any_works = look(&engine, &mut printed).await.or_warn("see what the agents are doing");
        if engine.doing.receiver_count() == 0 {
            engine.window_opened.notified().await;
            continue;
        }
        if any_works != Some(true) {
            commits.next().await;
        }
        tokio::time::sleep(BETWEEN_LOOKS).await;
    }
}

/// `printed` has the time of each agent's last output, as of the look before.
async fn look(engine: &Engine, printed: &mut HashMap<TaskId, Option<SystemTime>>) -> Result<bool> {
    let mut tasks = match engine.doing.receiver_count() {
        0 => Vec::new(),
        _ => engine.store.read().await?.active_tasks().await?,
    };
    tasks.retain(|task| {
        let is_working = matches!(task.shown_activity(), Some(Activity::Working | Activity::Unknown));
        is_working && task.state() == State::Running && task.run.process == Process::Live
    });
    let is_working = |id: &TaskId| tasks.iter().any(|task| task.id == *id);
    printed.retain(|id, _| is_working(id));
    engine.doing.send_modify(|doing| doing.retain(|id, _| is_working(id)));
    let mut projects = HashSet::new();
    for task in &tasks {
        let last = engine.record(task).last_output();
        if printed.insert(task.id.clone(), last) == Some(last) {
            continue;
        }
        let Some(step) = latest_step(engine, task).await? else { continue };
        let step = text::one_line(&plain(&step), LONGEST);
        if engine.doing.send_if_modified(|doing| doing.insert(task.id.clone(), step.clone()) != Some(step)) {
            projects.insert(task.project.clone());
        }
    }
    for project in projects {
        engine.store.announce(Touched { project: Some(project), ..Touched::default() });
    }
    Ok(!tasks.is_empty())
}

async fn latest_step(engine: &Engine, task: &TaskRow) -> Result<Option<String>> {
    let agent = super::agent_of(engine, task)?;
    // The last line of a full-screen program is its footer.
    if task.mode == Mode::Interactive && (agent.driver().is_some() || agent.preset.is_some()) {
        let turn = transcript::read_end(engine, task).await?.and_then(|mut digest| digest.turns.pop());
        return Ok(turn.filter(|turn| turn.from != Speaker::User).map(|turn| turn.text));
    }
    let screen = engine.screen(task).await?;
    Ok(screen.lines().rfind(|line| line.contains(char::is_alphanumeric)).map(str::to_owned))
}

/// A tool's line has its arguments as JSON, which may be cut short. The one that names its subject is enough.
fn plain(step: &str) -> String {
    let step = step.trim_start_matches(['●', ' ']);
    let Some((tool, arguments)) = step.split_once(' ').filter(|(_, rest)| rest.starts_with(['{', '"']))
    else {
        return step.into();
    };
    // Some CLIs store the arguments as a string of JSON.
    let arguments = arguments.replace("\\\"", "\"");
    let value = |key: &str| arguments.split_once(&format!("\"{key}\":\""))?.1.split(['"', '…']).next();
    let file = ["file_path", "filePath", "path"]
        .into_iter()
        .find_map(value)
        .and_then(|path| path.rsplit('/').next());
    match ["command", "cmd", "pattern", "url", "query"].into_iter().find_map(value).or(file) {
        Some(subject) => format!("{tool}: {subject}"),
        None => tool.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tools_line_is_its_name_and_its_subject() {
        assert_eq!(plain(r#"● Bash {"command":"npm test","description":"Run"}"#), "Bash: npm test");
        assert_eq!(plain(r#"exec_command "{\"cmd\":\"cargo build\"}""#), "exec_command: cargo build");
        assert_eq!(plain(r#"Edit {"file_path":"/a/b/cart.ts","old_string":"x…"#), "Edit: cart.ts");
        assert_eq!(plain(r#"TodoWrite {"todos":[]}"#), "TodoWrite");
        assert_eq!(plain("Reading the plan"), "Reading the plan");
    }
}
