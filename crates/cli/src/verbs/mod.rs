//! One file for each verb. A verb's help is the comment on its arguments, and `help.rs` puts it in a group.

mod adopt;
mod allowed;
mod answer;
mod approve;
mod ask;
mod attach;
mod bridge;
mod call;
mod catalog;
mod catch_up;
mod close;
mod comment;
mod completions;
mod config;
mod conflicts;
mod decisions;
mod deliver;
mod demo;
mod diff;
mod disk;
mod dismiss;
mod doctor;
mod edit;
mod engine;
mod finish;
mod inbox;
mod init;
mod judge;
mod list;
mod log;
mod mcp;
mod new;
mod options;
mod pipeline;
mod projects;
mod queue;
mod read;
mod redo;
mod report;
mod request_changes;
mod restore;
mod resume;
mod revert;
mod review;
mod run;
mod selection;
mod send;
mod serve;
mod setup;
mod share;
mod show_task;
mod sitting;
mod skill;
mod spawn;
mod start;
mod stop;
mod trust;
mod viewed;
mod wait;
mod web;

use clap::Subcommand;
use coppice_api::{Error, Result, Task};

use crate::{App, inner, output, show};

macro_rules! verbs {
    ($($variant:ident: $file:ident),+ $(,)?) => {
        #[derive(Subcommand)]
        pub enum Verb {
            $($variant($file::Args),)+
            #[command(hide = true)]
            Acp(inner::acp::Args),
            #[command(hide = true)]
            Confine(inner::confine::Args),
            #[command(hide = true)]
            Hold,
            #[command(hide = true)]
            Hook(inner::hook::Args),
            #[command(hide = true)]
            Man(inner::man::Args),
            #[command(hide = true)]
            Network(inner::network::Outside),
            #[command(hide = true)]
            NetworkInside(inner::network::Inside),
            #[command(hide = true)]
            Pod(inner::pod::Args),
            #[command(hide = true)]
            PortInside(inner::port::Args),
            #[command(hide = true)]
            Relay(inner::relay::Args),
            #[command(hide = true)]
            Scripted(inner::scripted::Args),
            #[command(hide = true)]
            Tunnel(inner::tunnel::Outside),
            #[command(hide = true)]
            TunnelInside(inner::tunnel::Inside),
        }

        impl Verb {
            pub async fn run(self, app: &App) -> Result<()> {
                match self {
                    $(Self::$variant(args) => $file::run(app, args).await,)+
                    Self::Acp(args) => inner::acp::run(app, args).await,
                    Self::Confine(args) => inner::confine::run(&args),
                    Self::Hold => inner::hold::run(),
                    Self::Hook(args) => inner::hook::run(app, args).await,
                    Self::Man(args) => inner::man::run(args),
                    Self::Network(args) => inner::network::outside(args).await,
                    Self::NetworkInside(args) => inner::network::inside(args).await,
                    Self::Pod(args) => inner::pod::run(args).await,
                    Self::PortInside(args) => inner::port::run(args).await,
                    Self::Relay(args) => inner::relay::run(args).await,
                    Self::Scripted(args) => inner::scripted::run(args).await,
                    Self::Tunnel(args) => inner::tunnel::outside(args).await,
                    Self::TunnelInside(args) => inner::tunnel::inside(app, args).await,
                }
            }
        }
    };
}

verbs! {
    Init: init, Run: run, New: new, Spawn: spawn, Pipeline: pipeline, Call: call, Judge: judge, Share: share,
    Catalog: catalog,

    List: list, Show: show_task, Log: log, Read: read, Diff: diff, Attach: attach, Wait: wait,

    Send: send, Deliver: deliver, Inbox: inbox, Answer: answer, Dismiss: dismiss, Decisions: decisions,
    Allowed: allowed,

    Review: review, Conflicts: conflicts, Comment: comment, Viewed: viewed, Approve: approve,
    RequestChanges: request_changes, Revert: revert,

    Redo: redo, Edit: edit, Start: start, Stop: stop, Resume: resume, Finish: finish, Close: close,
    Restore: restore, Queue: queue, Adopt: adopt,

    Report: report, Ask: ask,

    Projects: projects, Config: config, Trust: trust, Disk: disk, Web: web, Mcp: mcp, Serve: serve,
    Bridge: bridge, Engine: engine, Doctor: doctor, Setup: setup, Demo: demo, Skill: skill,
    Completions: completions,
}

/// Acts on each task in turn. One that is refused does not hold up the rest.
async fn each(ids: Vec<String>, act: impl AsyncFn(String) -> Result<Task>) -> (Vec<Task>, Result<()>) {
    let (mut done, mut last): (_, Option<Error>) = (Vec::new(), None);
    for id in ids {
        match act(id).await {
            Ok(task) => done.push(task),
            Err(error) => last.replace(error).iter().for_each(output::complain),
        }
    }
    (done, last.map_or(Ok(()), Err))
}

/// With `--json` a failure prints the error alone, so that the output is one value.
fn print_each(app: &App, (tasks, outcome): (Vec<Task>, Result<()>)) -> Result<()> {
    if outcome.is_ok() || !app.out.json {
        app.out.print(&tasks, |tasks| show::lines(tasks))?;
    }
    outcome
}

/// The same, but that one task that was named by itself is printed as an object, and not in a list.
fn print_chosen(
    app: &App,
    chosen: &selection::Selection,
    (tasks, outcome): (Vec<Task>, Result<()>),
) -> Result<()> {
    match &tasks[..] {
        [task] if chosen.is_one() => app.out.print(task, show::line),
        _ => print_each(app, (tasks, outcome)),
    }
}
