use coppice_api::calls::{Inspect, SetSetting};
use coppice_api::{Error, Inspection, Result, Trial, TrialOutcome};
use coppice_core::{limits, text};
use serde_json::{Value, json};

use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, paint};
use crate::{App, keys};

/// Set up this project: find, try and save its commands. It looks for the setup, check and test commands, and also
/// saves how you want to work
#[derive(clap::Args, Default)]
pub struct Args {
    /// The command that makes a fresh checkout ready, in place of the one that is found. '' is none
    #[arg(long, value_name = "CMD")]
    setup: Option<String>,
    /// The command that work must pass
    #[arg(long, value_name = "CMD")]
    check: Option<String>,
    /// The command that runs only the tests
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// The agent when none is named
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// How many run at once [default: 5]
    #[arg(long, value_name = "N")]
    max_parallel: Option<u32>,
    /// What each plan's agent is told, in place of the usual instruction; {plan}, {path} and {title} are filled in
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instruction: Option<String>,
    /// Have each plan's agent ask its questions first. Recommended, and offered on a terminal
    #[arg(long, overrides_with = "no_interview")]
    interview: bool,
    #[arg(long)]
    no_interview: bool,
    /// An agent that reads each submission before you do. '' is none
    #[arg(long, value_name = "AGENT")]
    second_opinion: Option<String>,
    /// The branch to try them on [default: the one checked out]
    #[arg(long, value_name = "BRANCH")]
    target: Option<String>,
    /// Ask nothing, and save what is recommended
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    super::trust::offer(app, args.target.clone()).await?;
    if set_up(app, args).await? {
        app.out.say(&paint(DIM, "Next: `coppice run plans/`. `coppice config project` shows the settings."));
    }
    Ok(())
}

/// Before the first run in a project, on a terminal. The run's own options are saved with it.
pub async fn offer(app: &App, run: &coppice_api::calls::Spawn) -> Result<()> {
    if !keys::is_attended(app) || run.check.is_some() {
        return Ok(());
    }
    // Whatever is wrong, the request that follows says it better.
    let Ok(found) = app.client.call(Inspect { target: run.target.clone(), ..Inspect::default() }).await
    else {
        return Ok(());
    };
    if found.is_set_up {
        return Ok(());
    }
    let trying = to_try(&found).map(|commands| format!(" That tries {commands}.")).unwrap_or_default();
    app.out.say(&format!("This project is not set up.{trying}"));
    match keys::choose(&[("\r", "set it up"), ("n", "go on without, and do not ask again"), ("q", "quit")]) {
        '\r' => {
            let args = Args {
                agent: run.agent.clone(),
                max_parallel: run.max_parallel,
                no_interview: run.interview == Some(false),
                target: run.target.clone(),
                ..Args::default()
            };
            set_up(app, args).await.map(drop)
        }
        'n' => set(app, "interview", false.into()).await,
        _ => Err(Error::invalid("Nothing was started", "Run it again when you are ready.")),
    }
}

/// The commands that will be tried, as a list in a sentence.
fn to_try(found: &Inspection) -> Option<String> {
    let test = found.test.iter().filter(|test| !found.checks.contains(test));
    let commands = found.setup.iter().chain(&found.checks).chain(test);
    let quoted: Vec<_> = commands.map(|command| format!("`{}`", text::inert(command))).collect();
    (!quoted.is_empty()).then(|| quoted.join(", "))
}

async fn set(app: &App, key: &str, value: Value) -> Result<()> {
    app.client.call(SetSetting { key: vec!["project".into(), key.into()], value }).await
}

/// Returns whether the settings were saved.
async fn set_up(app: &App, args: Args) -> Result<bool> {
    limits::check_max_parallel(args.max_parallel)?;
    let agents = app.client.call_again(coppice_api::calls::ListAgents {}).await?;
    for name in [&args.agent, &args.second_opinion].into_iter().flatten().filter(|name| !name.is_empty()) {
        if !agents.iter().any(|agent| agent.name == *name) {
            let names: Vec<_> = agents.iter().map(|agent| agent.name.as_str()).collect();
            return Err(Error::new(
                coppice_api::ErrorCode::UnknownAgent,
                format!("There is no agent called `{name}`"),
                format!("Use one of {}. Nothing was saved.", names.join(", ")),
            ));
        }
    }
    let request = Inspect {
        target: args.target.clone(),
        try_them: None,
        setup: args.setup.clone(),
        check: args.check.clone(),
        test: args.test.clone(),
    };
    let found = app.client.call_again(request.clone()).await?;
    if let Some(commands) = to_try(&found) {
        app.out.say(&format!("Trying {commands} on a clean checkout of {}.", text::inert(&found.target)));
    }
    let mut tried = app.client.call(Inspect { try_them: Some(true), ..request }).await?;
    let trials = tried.trials.clone().unwrap_or_default();
    trials.iter().for_each(|trial| app.out.say(&describe(trial)));
    refuse_wrong_commands(&args, &found, &tried)?;

    let is_asked = keys::is_attended(app) && !args.yes;
    let ready = || {
        agents
            .iter()
            .filter(|agent| agent.problem.is_none() && agent.name != "scripted")
            .map(|agent| agent.name.clone())
    };
    let usual = if ready().any(|name| name == tried.agent) { None } else { ready().next() };
    tried.agent = args.agent.clone().or(usual).unwrap_or(tried.agent);
    tried.max_parallel = args.max_parallel.unwrap_or(tried.max_parallel);
    tried.instruction = args.instruction.clone().unwrap_or(tried.instruction);
    tried.second_opinion =
        args.second_opinion.clone().or(tried.second_opinion).filter(|name| !name.is_empty());
    // A script that runs plans next would not expect them to wait for answers.
    let chosen = (args.interview || args.no_interview).then_some(args.interview);
    tried.interview = chosen.or(tried.interview).or(Some(is_asked || args.yes));
    loop {
        app.out.say(&summary(&tried));
        let after = |current: Option<&String>| {
            ready()
                .skip_while(|name| current.is_some_and(|current| name != current))
                .nth(usize::from(current.is_some()))
        };
        let offers = [
            ("\r", "save"),
            ("i", "interview"),
            ("a", "agent"),
            ("o", "second opinion"),
            ("q", "save nothing"),
        ];
        match if is_asked { keys::choose(&offers) } else { '\r' } {
            '\r' => break,
            'i' => tried.interview = tried.interview.map(|is_on| !is_on),
            'a' => tried.agent = after(Some(&tried.agent)).or(ready().next()).unwrap_or(tried.agent),
            'o' => tried.second_opinion = after(tried.second_opinion.as_ref()),
            _ => return Ok(false),
        }
    }
    save(app, &args, &tried).await?;
    app.out.print(&json!({ "check": check(&tried), "project": tried }), |_| "Saved.".into()).map(|()| true)
}

fn check(tried: &Inspection) -> Option<String> {
    Some(tried.checks.join(" && ")).filter(|check| !check.is_empty())
}

/// A command that was found and does not work is left out. One that the user gave, and any setup, must work.
fn refuse_wrong_commands(args: &Args, found: &Inspection, tried: &Inspection) -> Result<()> {
    let is_typed = |trial: &&Trial| [&args.check, &args.test].contains(&&Some(trial.command.clone()));
    let wrong = tried
        .trials
        .iter()
        .flatten()
        .find(|trial| trial.outcome == TrialOutcome::CannotRun && is_typed(trial));
    match (&found.setup, wrong) {
        (Some(setup), _) if tried.setup.is_none() => {
            let log = tried.trials.iter().flatten().next().map_or("", |trial| &trial.log);
            Err(Error::invalid(
                format!("The setup command `{setup}` fails on {}: {}", tried.target, last_line(log)),
                "Nothing was saved. Fix that, or give another with --setup.",
            ))
        }
        (_, Some(trial)) => Err(Error::invalid(
            format!("`{}` cannot run: {}", trial.command, last_line(&trial.log)),
            "Nothing was saved. Correct it, and run this again.",
        )),
        _ => Ok(()),
    }
}

fn last_line(log: &str) -> String {
    text::one_line(log.lines().next_back().unwrap_or_default(), 200)
}

async fn save(app: &App, args: &Args, tried: &Inspection) -> Result<()> {
    let commands = [
        ("setup", tried.setup.clone(), &args.setup),
        ("check", check(tried), &args.check),
        ("test", tried.test.clone(), &args.test),
    ];
    for (key, command, typed) in commands {
        // An empty one that was typed switches the repository's off.
        set(app, key, json!(command.or(typed.clone()))).await?;
    }
    set(app, "agent", json!(tried.agent)).await?;
    set(app, "max_parallel", json!(tried.max_parallel)).await?;
    set(app, "interview", json!(tried.interview)).await?;
    set(app, "second_opinion", json!(tried.second_opinion.as_ref().or(args.second_opinion.as_ref()))).await?;
    // The usual instruction is not saved, so that it goes on naming the guides that exist.
    match &args.instruction {
        Some(instruction) => set(app, "instruction", json!(instruction)).await,
        None => Ok(()),
    }
}

fn describe(trial: &Trial) -> String {
    let (style, words) = match trial.outcome {
        TrialOutcome::Passed => (GREEN, "✓ passes    "),
        TrialOutcome::Failed => (YELLOW, "✗ fails     "),
        TrialOutcome::CannotRun => (RED, "✗ cannot run"),
    };
    let lines: Vec<_> = trial.log.lines().collect();
    let log: String = lines[lines.len().saturating_sub(8)..]
        .iter()
        .map(|line| format!("\n      {}", paint(DIM, line)))
        .collect();
    format!(
        "  {} {}  {}{log}",
        paint(style, words),
        text::inert(&trial.command),
        paint(DIM, format!("{:.1} s", trial.duration_ms as f64 / 1000.0))
    )
}

fn summary(tried: &Inspection) -> String {
    let has_failure = tried.trials.iter().flatten().any(|trial| trial.outcome != TrialOutcome::Passed);
    let no_check = match has_failure {
        true => {
            "none, since one that fails would send every task back. Fix it and run this again, or keep it with --check"
        }
        false => "none was found, so nothing checks the work before you do. Give one with --check",
    };
    let interview = match tried.interview {
        Some(true) => "yes: each plan's agent asks its questions before any builds (recommended)",
        _ => "no. With --interview, which is recommended, you answer all questions in one sitting",
    };
    let rows = [
        ("setup", tried.setup.clone().unwrap_or("none".into())),
        ("check", check(tried).unwrap_or(no_check.into())),
        (
            "test",
            tried.test.clone().unwrap_or(if tried.checks.is_empty() { "none" } else { "the check" }.into()),
        ),
        ("agent", format!("{}, max parallel {}", tried.agent, tried.max_parallel)),
        ("interview", interview.into()),
        ("second opinion", tried.second_opinion.clone().unwrap_or("none".into())),
        ("instruction", text::one_line(&tried.instruction, 400)),
    ];
    let row = |(name, value): (&str, String)| {
        format!("\n  {} {}", paint(BOLD, format!("{name:<15}")), text::inert(&value))
    };
    rows.map(row).concat() + "\n\n"
}
