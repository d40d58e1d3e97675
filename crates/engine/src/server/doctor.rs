//! Whether the machine is fit to run agents.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use coppice_api::{Finding, Level};
use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, ErrorCode, Result, text};

use crate::agents::{self, About, Agent, Located};
use crate::environment::Environment;
use crate::sandbox;
use crate::sandbox::pod::Examination;
use crate::store::ProjectRow;
use crate::tasks::caller::Context;

pub async fn findings(cx: &Context) -> Result<Vec<Finding>> {
    let mut findings = vec![match cx.git(coppice_git::version).await {
        Ok(version) if numbers(&version) >= numbers("2.38") => fine("git", version),
        Ok(version) => Finding {
            level: Level::Problem,
            fix: Some("Install git 2.38 or later.".into()),
            ..fine("git", version)
        },
        Err(error) => trouble("git", Level::Problem, error),
    }];
    let config = match cx.fresh_config() {
        Ok(config) => config,
        Err(error) => return Ok([findings, vec![trouble("config", Level::Problem, error)]].concat()),
    };
    let path = cx.home.config_file();
    findings.push(fine(
        "config",
        format!("{}{}", path.display(), if path.exists() { "" } else { " (absent, so the defaults apply)" }),
    ));
    findings.extend(cx.watches.home_failure().clone().map(|error| trouble("watches", Level::Problem, error)));
    let environment = match cx.environment(None).await {
        Ok(environment) => Arc::new(environment),
        Err(error) => return Ok([findings, vec![trouble("shell", Level::Problem, error)]].concat()),
    };
    let variables = environment.variables.clone();
    findings.push(match cx.blocking(move || crate::jobs::fence::examine(&variables)).await? {
        Ok(method) => fine("checks", format!("confined by {method}")),
        Err(error) => trouble("checks", Level::Warning, error),
    });
    for name in agents::names(&config).into_iter().filter(|name| *name != agents::SCRIPTED) {
        let found = async {
            let agent = Agent::named(name, &config, &cx.program)?.within(&environment);
            let located = agent.ready(&[&cx.folder().unwrap_or_default()]).await?;
            examine(&agent, located, &environment).await
        };
        // Nobody is expected to have all four.
        let level = if config.agents.contains_key(name) { Level::Problem } else { Level::Warning };
        match found.await {
            Err(error) if error.code == ErrorCode::MissingAgent && agents::is_optional(name, &config) => {}
            found => findings.push(found.unwrap_or_else(|error| trouble(name, level, error))),
        }
    }
    let project = if config.sandboxes.is_empty() { None } else { cx.project().await.ok() };
    for (name, settings) in config.sandboxes {
        let subject = format!("sandbox {name}");
        if settings.is_pod() {
            let found = examine_cluster(cx, project.as_ref(), &subject, settings, &environment).await;
            findings.extend(found.unwrap_or_else(|error| vec![trouble(&subject, Level::Problem, error)]));
            continue;
        }
        let found = examine_sandbox(cx, project.as_ref(), &subject, settings, environment.get("PATH")).await;
        findings.push(found.unwrap_or_else(|error| trouble(&subject, Level::Problem, error)));
    }
    Ok(findings)
}

async fn examine_sandbox(
    cx: &Context,
    project: Option<&ProjectRow>,
    subject: &str,
    mut settings: Sandbox,
    search_path: Option<&str>,
) -> Result<Finding> {
    sandbox::choose_engine(&mut settings, search_path)?;
    sandbox::check_ready(cx, project, &settings, search_path).await?;
    Ok(match sandbox::lacking(cx, &settings, search_path).await? {
        Some(lack) => trouble(subject, Level::Warning, lack),
        None if settings.is_seatbelt() && settings.has_network() => {
            fine(subject, "seatbelt, in which your local services can be reached".into())
        }
        None => fine(subject, settings.engine.unwrap_or_default().to_string()),
    })
}

async fn examine_cluster(
    cx: &Context,
    project: Option<&ProjectRow>,
    subject: &str,
    mut settings: Sandbox,
    environment: &Environment,
) -> Result<Vec<Finding>> {
    settings.check().map_err(|why| Error::invalid(why, "docs/kubernetes.md lists the keys."))?;
    sandbox::choose_engine(&mut settings, None)?;
    sandbox::check_ready(cx, project, &settings, None).await?;
    let Examination { cluster, trial, strays } = sandbox::pod::examine(cx, &settings, environment).await?;
    let mut findings = vec![match trial {
        Ok(()) => fine(
            subject,
            format!("kubernetes: a pod ran in {}, in the context {}", cluster.namespace, cluster.context),
        ),
        Err(found) if found.needs_human() => trouble(subject, Level::Problem, found.error()),
        Err(found) => trouble(subject, Level::Warning, found.error()),
    }];
    if !strays.is_empty() {
        let message = format!("No task is using these stray pods: {}", strays.join(", "));
        let hint =
            format!("Delete them with `{}`.", cluster.spell(&format!("delete pod {}", strays.join(" "))));
        findings.push(trouble(subject, Level::Warning, Error::new(ErrorCode::Sandbox, message, hint)));
    }
    Ok(findings)
}

async fn examine(agent: &Agent, located: Located, environment: &Environment) -> Result<Finding> {
    let program = located.program.display().to_string();
    let Some(about) = agent.cli.map(|cli| cli.about()) else { return Ok(fine(&agent.name, program)) };
    let mut command = tokio::process::Command::new(&located.program);
    command
        .args(&agent.argv[1..agent.command_length])
        .arg("--version")
        .stdin(Stdio::null())
        .kill_on_drop(true);
    command.env_clear().envs(&environment.variables);
    let output = tokio::time::timeout(
        Duration::from_secs(30),
        command.envs(&agent.env).env("PATH", located.search_path).output(),
    )
    .await;
    let upgrade = format!("Run `npm install -g {}@latest`.", about.package);
    let said = output.ok().and_then(|output| output.ok()).filter(|output| output.status.success());
    let said = said.ok_or_else(|| {
        Error::new(ErrorCode::MissingAgent, format!("`{program} --version` failed"), &upgrade)
    })?;
    let version = text::one_line(&String::from_utf8_lossy(&said.stdout), 60);
    let finding = fine(&agent.name, format!("{version} at {program}"));
    let About { tested, package, .. } = about;
    // A patch release comes every few days, and seldom changes what Coppice depends on.
    let is_newer = numbers(&version).iter().take(2).gt(numbers(tested).iter().take(2));
    let fix = if numbers(&version) < numbers(tested) {
        format!(
            "Coppice is tested with {tested}; older versions may report their status less well. {upgrade}"
        )
    } else if is_newer {
        format!(
            "It is newer than {tested}, which Coppice is tested with. If it misbehaves, run `npm install -g {package}@{tested}`."
        )
    } else {
        return Ok(finding);
    };
    Ok(Finding { level: Level::Warning, fix: Some(fix), ..finding })
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).take(3).collect()
}

fn fine(subject: &str, text: String) -> Finding {
    Finding { subject: subject.into(), level: Level::Ok, text, fix: None }
}

fn trouble(subject: &str, level: Level, error: Error) -> Finding {
    Finding { subject: subject.into(), level, text: error.message, fix: Some(error.hint) }
}
