//! What a bug report needs. It has no prompt, title, command or code, and no value of a variable or a setting's text.

use std::cmp::Reverse;

use coppice_api::env;
use coppice_core::Result;
use serde_json::Value;

use super::doctor;
use crate::environment::{Environment, stored};
use crate::tasks::caller::Context;

const LOG_LINES: usize = 300;
const MOST_TASKS: usize = 100;
/// A shorter value is no key, and taking it out would garble the rest.
const SHORTEST_SECRET: usize = 8;
const HIDDEN: &str = "[hidden]";

pub async fn gather(cx: &Context) -> Result<String> {
    let mut secrets = variable_values(cx);
    let mut lines = vec![
        format!(
            "Coppice {} on {} {}",
            env!("CARGO_PKG_VERSION"),
            std::env::consts::OS,
            std::env::consts::ARCH
        ),
        "\n## Doctor".into(),
    ];
    // What is wrong with a config is told by quoting its line, which may hold a key.
    for finding in doctor::findings(cx).await?.iter().filter(|finding| finding.subject != "config") {
        lines.push(format!("{:?} {}: {}", finding.level, finding.subject, finding.text));
    }
    lines.push("\n## Settings".into());
    lines.push(match cx.fresh_config() {
        Ok(config) => {
            let mut config = serde_json::json!(config);
            hide_texts(&mut config, &mut secrets);
            config.to_string()
        }
        Err(_) => "config.toml has a mistake in it, which `coppice doctor` shows.".into(),
    });

    lines.push("\n## Tasks".into());
    let mut db = cx.store.read().await?;
    lines.extend(db.count_by_state().await?.iter().map(|(state, count)| format!("{count} {state}")));
    for task in db.active_tasks().await?.iter().take(MOST_TASKS) {
        let run = &task.run;
        lines.push(format!(
            "{} {}: {} {}, worktree {}, run {} {:?} {:?}",
            task.id,
            task.state(),
            task.composition.purpose,
            task.mode,
            task.workspace.checkout,
            run.number,
            run.process,
            run.activity
        ));
    }
    drop(db);

    lines.push("\n## The end of engine.log".into());
    let log = std::fs::read(cx.home.engine_log()).unwrap_or_else(|cause| cause.to_string().into());
    let log = String::from_utf8_lossy(&log);
    let log: Vec<_> = log.lines().collect();
    lines.extend(log[log.len().saturating_sub(LOG_LINES)..].iter().map(|line| without_sign_ins(line)));

    let mut report = lines.join("\n");
    if let Some(home) = std::env::home_dir().filter(|home| home.parent().is_some()) {
        report = report.replace(&*home.to_string_lossy(), "~");
    }
    secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    Ok(secrets.iter().fold(report, |report, secret| report.replace(secret, HIDDEN)))
}

/// Those of the engine, of the caller and of every task. A path is no secret, and a report needs them.
fn variable_values(cx: &Context) -> Vec<String> {
    let files = stored::folder(&cx.home).read_dir().into_iter().flatten().flatten();
    let of_tasks = files
        .filter_map(|file| serde_json::from_slice::<Environment>(&std::fs::read(file.path()).ok()?).ok());
    let own = cx.origin.environment.clone().map(|given| given.0);
    let all = of_tasks.map(|environment| environment.variables).chain(own).chain([env::variables()]);
    let is_path =
        |value: &String| value.starts_with('/') && std::env::split_paths(value).any(|path| path.exists());
    all.flat_map(|variables| variables.into_values()).filter(|value| !is_path(value)).collect()
}

fn hide_texts(value: &mut Value, secrets: &mut Vec<String>) {
    match value {
        Value::String(text) => secrets.push(std::mem::replace(text, HIDDEN.into())),
        Value::Array(items) => items.iter_mut().for_each(|item| hide_texts(item, secrets)),
        Value::Object(entries) => entries.values_mut().for_each(|entry| hide_texts(entry, secrets)),
        _ => {}
    }
}

/// A remote's address may have a user and a token before its host.
fn without_sign_ins(line: &str) -> String {
    let hide = |word: &str| match word
        .split_once("://")
        .and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)))
    {
        Some((scheme, host)) => format!("{scheme}://{HIDDEN}@{host}"),
        None => word.into(),
    };
    line.split(' ').map(hide).collect::<Vec<_>>().join(" ")
}
