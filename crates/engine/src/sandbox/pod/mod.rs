//! Runs a task's programs in Kubernetes pods. A pod gets copies of what a sandbox on this machine has mounted, at the
//! same paths, and the crate `coppice-pod` keeps the two alike.

mod order;

use std::io;
use std::path::{Path, PathBuf};

use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, ErrorCode, Result};
use coppice_pod::{Contents, Job, Key, Kind, Outcome, Program, Reserved, Role, SetUp, Trouble};
use coppice_terminal::protocol::Spec;
pub use order::{Examination, examine, pin, settings, vet};

use super::{ForAgent, SHELL, SandboxFolder, carry, commits, failure, home, inbound};
use crate::engine::Engine;
use crate::environment;
use crate::store::TaskRow;
use crate::support::files;

/// The line of a task's agent, whichever its run.
pub const AGENT: &str = "agent";

const ENTER: &str = r#"PATH=/coppice/bin:$PATH; mkdir -p "$HOME""#;
const RUN: &str = r#"exec "$@""#;
/// A larger file among an agent's words is a program that the image must have.
const LARGEST_SCRIPT: u64 = 1024 * 1024;

pub fn key(task: &TaskRow, line: &str) -> Key {
    let line = if line.parse::<u32>().is_ok() { AGENT } else { line };
    Key { task: task.id.0.clone(), line: line.into() }
}

/// One try to get an empty pod.
pub async fn reserve(engine: &Engine, task: &TaskRow, line: &str) -> Result<Reserved, Trouble> {
    engine.pods.reserve(&key(task, line), order::for_task(engine, task)).await
}

/// Deletes the pod. Returns what to say if its program ran out of memory.
pub(super) async fn release(engine: &Engine, task: &TaskRow, line: &str) -> Option<String> {
    engine.pods.release(&key(task, line)).await;
    let record = line
        .parse()
        .map_or_else(|_| engine.home.task(&task.id).join(line), |run| engine.home.run(&task.id, run));
    Outcome::of(&record).is_out_of_memory.then(|| out_of_memory(engine, task))
}

/// Words to follow "it".
pub fn out_of_memory(engine: &Engine, task: &TaskRow) -> String {
    let limit = settings(engine, task).memory.map(|memory| format!(" (its sandbox allows {memory})"));
    format!("ran out of memory{}", limit.unwrap_or_default())
}

/// Whether an error of a [`Pod`]'s means that the pod has gone, so that another is worth a try.
pub fn is_interruption(error: &Error) -> bool {
    error.code == ErrorCode::HostUnreachable
}

/// A pod that has a worktree, and whose program has yet to start.
pub struct Pod<'a> {
    engine: &'a Engine,
    reserved: Reserved,
    sandbox: Sandbox,
    role: Role,
    own_folder: SandboxFolder,
    head: String,
}

async fn explain<T>(reserved: &Reserved, outcome: io::Result<T>) -> Result<T> {
    let cause = match outcome {
        Ok(value) => return Ok(value),
        Err(cause) => cause,
    };
    Err(match reserved.has_gone().await {
        true => Error::new(
            ErrorCode::HostUnreachable,
            "Its pods keep being lost while they are given their files",
            "See whether the cluster evicts them, as it does when a node's disk or memory is full.",
        ),
        false => failure(format!("Its pod could not be prepared: {cause}"), "Fix that, then try again."),
    })
}

impl<'a> Pod<'a> {
    /// `line` is a run's number, or the name of another of the task's programs.
    pub async fn fill(
        engine: &'a Engine,
        task: &TaskRow,
        line: &str,
        worktree: &Path,
        mut reserved: Reserved,
    ) -> Result<Self> {
        let project = engine.store.read().await?.project(&task.project).await?;
        let role = match &*key(task, line).line {
            AGENT => Role::Agent,
            SHELL => Role::Shell,
            _ => Role::Command,
        };
        let own_folder = SandboxFolder::of(engine, task, line);
        let earlier = carry::earlier(engine, task, line);
        let git = super::make_private_git(engine, &project, task, worktree, &own_folder).await?;
        commits::begin(&own_folder, git.head.clone(), &[])?;
        let tree = coppice_git::Worktree { path: worktree.into(), guarded: true };
        let git_folder = own_folder.folder.join("git");
        let history = super::history(engine, &project.id);
        let survey = move || Contents::survey(project.id.0, &tree, git_folder, &history, &git.submodules);
        let contents = engine.git_for(task, survey).await?;

        let filled = async {
            reserved.fill(contents, role).await?;
            if let Some(earlier) = earlier {
                reserved.copy(&earlier.host, &earlier.inside).await?;
            }
            if let Some(shared) = environment::shared(&engine.home, task) {
                reserved.share(Kind::Shared, &shared).await?;
            }
            Ok(())
        };
        let filled = filled.await;
        explain(&reserved, filled).await?;
        Ok(Self { engine, reserved, sandbox: settings(engine, task), role, own_folder, head: git.head })
    }

    fn job(&self, mut spec: Spec, steps: &[&str], run: Option<&ForAgent<'_>>) -> Job {
        spec.env = super::variables_for(&self.sandbox, [], spec.env, run);
        spec.argv.splice(..0, ["/bin/sh", "-c", &steps.join("; "), "sandbox"].map(str::to_owned));
        Job { spec, ..Job::default() }
    }

    /// A pod starts with nothing installed, so each runs the setup command itself.
    pub async fn set_up(&self, spec: Spec) -> Result<SetUp> {
        explain(&self.reserved, self.reserved.set_up(self.job(spec, &[ENTER, RUN], None)).await).await
    }

    /// Starts `spec`, whose holder and record can then be used as on this machine.
    pub async fn begin(mut self, task: &TaskRow, spec: Spec, run: Option<ForAgent<'_>>) -> Result<()> {
        let engine = self.engine;
        let mut program = Program {
            role: self.role,
            record: spec.folder.clone(),
            socket: spec.socket.clone(),
            forwards: inbound::mount(&spec.socket)
                .map(|mount| (mount.inside, mount.host))
                .into_iter()
                .collect(),
            set_aside: engine.home.task(&task.id).join("set-aside"),
        };
        let mut job = self.job(spec, &[carry::COPY, ENTER, home::COPY, RUN], run.as_ref());
        if let Some(run) = run {
            let staged = self.own_folder.folder.join("settings");
            let belongings = run.pack(engine, task, &self.sandbox, &staged).await?;
            let own_home = home::folder(engine, task);
            job.defaults = belongings.variables.into_iter().collect();
            job.spec.env.push(("HOME".into(), own_home.display().to_string()));
            program
                .forwards
                .push(("/coppice/run/engine.sock".into(), engine.home.guest_sockets().join("engine.sock")));
            let sent = async {
                self.reserved.share(Kind::Home, &own_home).await?;
                self.reserved.share(Kind::Prompts, run.files).await?;
                self.reserved.copy(&staged, "/coppice/settings".as_ref()).await?;
                self.lend(&mut job, &run.program.command, belongings.reads).await
            };
            let sent = sent.await;
            files::discard(&staged);
            explain(&self.reserved, sent).await?;
        }
        self.reserved
            .begin(job, self.head, program)
            .await
            .map_err(|cause| Error::storage("record a pod's start", cause))
    }

    /// Sends the user's files that the agent's command or settings name. A pod cannot have them at their own paths,
    /// so the job is given the new ones.
    async fn lend(&self, job: &mut Job, command: &[String], mut reads: Vec<PathBuf>) -> io::Result<()> {
        for word in command.iter().filter(|word| word.starts_with('/') && *word != super::COPPICE) {
            match is_script(Path::new(word)) {
                true => reads.push(word.into()),
                false => job.programs.push(word.clone()),
            }
        }
        reads.sort();
        reads.dedup();
        for (path, number) in reads.iter().zip(1..) {
            let Ok(real) = path.canonicalize() else { continue };
            if home::MANAGED.iter().any(|managed| path == Path::new(managed)) {
                self.reserved.copy(&real, path).await?;
                continue;
            }
            let folder = PathBuf::from(format!("/coppice/lent/{number}"));
            self.reserved.copy(&real, &folder).await?;
            let inside =
                real.file_name().filter(|_| real.is_file()).map_or(folder.clone(), |name| folder.join(name));
            let own = path.display().to_string();
            let values = job.spec.env.iter_mut().chain(&mut job.defaults).map(|(_, value)| value);
            for text in job.spec.argv.iter_mut().chain(values) {
                if let Some(before) =
                    text.strip_suffix(&own).filter(|before| before.is_empty() || before.ends_with('='))
                {
                    *text = format!("{before}{}", inside.display());
                }
            }
        }
        Ok(())
    }
}

/// A file of the user's own that stands alone, as opposed to a program that was built or installed for this machine.
fn is_script(path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let is_installed = super::programs::is_system(&real) || real.iter().any(|part| part == "node_modules");
    !is_installed
        && real.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_SCRIPT)
        && std::fs::read(&real).is_ok_and(|bytes| !bytes.contains(&0))
}
