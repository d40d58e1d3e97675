//! Runs a task's programs in a sandbox: under bubblewrap or Seatbelt, or in a container.
//!
//! A sandbox has the worktree's files, at their usual path, with a private git folder over `.git`. It has
//! a home of its own, and two sockets that speak only an agent's own tools. Its variables come from a
//! file, so that none is on a command line. The host treats all that it can write as data.

mod bubblewrap;
mod carry;
pub mod commits;
mod container;
mod home;
pub mod inbound;
mod network;
pub mod pod;
mod programs;
mod seatbelt;
mod tools;
mod trial;
mod tunnel;
mod variables;
mod vet;

use std::path::{Path, PathBuf};

use coppice_api::env;
use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, ErrorCode, ProjectId, Result, SandboxEngine};
use coppice_terminal::protocol::Spec;
pub use home::folder as home;
pub use programs::Program;
pub use trial::lacking;
pub use vet::{check_agent, check_ready, choose_engine};

use self::variables::{is_hosts, variables_for, write_variables};
use crate::agents::Agent;
use crate::agents::profile::Profile;
use crate::engine::Engine;
use crate::environment;
use crate::store::{ProjectRow, TaskRow};
use crate::support::files;

/// `COPPICE_HOME`, inside.
const INSIDE: &str = "/coppice";
pub const COPPICE: &str = "/coppice/bin/coppice";
const HOLDER_SOCKET: &str = "/coppice/holder.sock";
/// The folder of the engine's socket.
const SOCKETS: &str = "/coppice/run";
/// The files that are copied into its home.
const SETTINGS: &str = "/coppice/settings";
/// The home of a command, which unlike an agent's does not last.
const COMMANDS_HOME: &str = "/tmp/home";

/// The line of the human's shell, whose end nothing waits for.
pub const SHELL: &str = "sh";

const ENTER: &str = r#"PATH=/coppice/bin:$PATH; . /coppice/env; mkdir -p "$HOME""#;
/// As a container's first process, the shell stays to reap orphans.
const RUN: &str = r#"[ $$ = 1 ] || exec "$@"; "$@"; exit $?"#;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Mount {
    /// First, so that a folder sorts before what is mounted within it.
    inside: PathBuf,
    host: PathBuf,
    is_writable: bool,
}

impl Mount {
    fn read(host: impl Into<PathBuf>, inside: impl Into<PathBuf>) -> Self {
        Self { host: host.into(), inside: inside.into(), is_writable: false }
    }

    fn write(host: impl Into<PathBuf>, inside: impl Into<PathBuf>) -> Self {
        Self { is_writable: true, ..Self::read(host, inside) }
    }

    fn is_socket(&self) -> bool {
        [HOLDER_SOCKET, SOCKETS, inbound::INSIDE].map(Path::new).contains(&self.inside.as_path())
    }
}

/// One program in one sandbox.
struct Confined<'a> {
    sandbox: &'a Sandbox,
    /// A container's name.
    name: String,
    mounts: Vec<Mount>,
    cwd: &'a Path,
    has_terminal: bool,
    /// Its container stays until [`release`], which can then tell why it ended.
    is_kept: bool,
}

/// What the host keeps for one of a task's programs. `line` is a run's number, or a command line's name.
struct SandboxFolder {
    folder: PathBuf,
    name: String,
}

impl SandboxFolder {
    fn of(engine: &Engine, task: &TaskRow, line: &str) -> Self {
        Self {
            folder: engine.home.task(&task.id).join("sandbox").join(line),
            name: format!("coppice-{}-{line}", task.id),
        }
    }

    /// The worktree and its private git folder, which borrows `objects`.
    fn checkout(&self, worktree: &Path, objects: &[PathBuf]) -> Vec<Mount> {
        let own = [
            Mount::write(worktree, worktree),
            Mount::read(self.folder.join("dot-git"), worktree.join(".git")),
            Mount::write(self.folder.join("git"), "/coppice/git"),
        ];
        own.into_iter().chain(objects.iter().map(|folder| Mount::read(folder, folder))).collect()
    }
}

/// The commits that a project's sandboxes may read.
pub fn history(engine: &Engine, project: &ProjectId) -> PathBuf {
    engine.home.data().join("history").join(&project.0)
}

fn failure(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(ErrorCode::Sandbox, message, hint)
}

/// What an agent's run has that a command has not.
pub struct ForAgent<'a> {
    pub agent: &'a Agent,
    pub profile: &'a Profile,
    pub program: &'a Program,
    pub files: &'a Path,
    /// Files of the user's that its arguments name.
    pub reads: Vec<PathBuf>,
}

impl ForAgent<'_> {
    /// Makes its home, writes its settings into `staged`, and returns what else of the user's it gets.
    async fn pack(
        &self,
        engine: &Engine,
        task: &TaskRow,
        sandbox: &Sandbox,
        staged: &Path,
    ) -> Result<home::Belongings> {
        let made = std::fs::create_dir_all(home::folder(engine, task));
        made.map_err(|cause| Error::storage("make a sandbox's home", cause))?;
        let mut belongings = match (self.agent.cli, self.agent.preset) {
            (Some(cli), _) => {
                let coppice = Path::new(&self.program.coppice);
                home::pack(cli, self.profile, sandbox, &task.workspace.path, coppice, staged).await?
            }
            (_, Some(preset)) => home::pack_preset(&preset.variables, self.profile),
            _ => home::Belongings::default(),
        };
        belongings.reads.splice(..0, self.reads.iter().cloned());
        belongings.variables.retain(|name, _| !is_hosts(name));
        Ok(belongings)
    }
}

struct PrivateGit {
    head: String,
    /// The path of each, and the folder in the project's [`history`] that has its files.
    submodules: Vec<(PathBuf, PathBuf)>,
}

/// Empties the program's folder, and makes its private git folder there.
async fn make_private_git(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    worktree: &Path,
    own_folder: &SandboxFolder,
) -> Result<PrivateGit> {
    let folder = own_folder.folder.clone();
    let repo = project.repo();
    let target = task.workspace.target.clone();
    let worktree = coppice_git::Worktree { path: worktree.to_owned(), guarded: true };
    let history = history(engine, &project.id);
    let make = move || {
        files::discard(&folder);
        repo.make_private(&worktree, &folder.join("git"), &target, &history)?;
        let submodules = repo.export_submodules(&worktree, &history.join("submodules"))?;
        Ok(PrivateGit { head: worktree.head()?, submodules })
    };
    engine.git(make).await
}

/// Makes `spec` run in the task's sandbox, if it has one. It must be followed by [`release`].
pub async fn confine(
    engine: &Engine,
    task: &TaskRow,
    line: &str,
    worktree: &Path,
    mut spec: Spec,
    run: Option<ForAgent<'_>>,
) -> Result<Spec> {
    let Some(sandbox) = task.composition.confinement() else { return Ok(spec) };
    let project = engine.store.read().await?.project(&task.project).await?;
    check_ready(engine, Some(&project), sandbox, task.search_path.as_deref()).await?;
    release(engine, task, line).await?;
    let own_folder = SandboxFolder::of(engine, task, line);
    let earlier = carry::earlier(engine, task, line);
    let objects = vec![history(engine, &project.id)];
    let PrivateGit { head, submodules } =
        make_private_git(engine, &project, task, worktree, &own_folder).await?;
    files::write(&own_folder.folder.join("dot-git"), "gitdir: /coppice/git\n")?;
    commits::begin(&own_folder, head, &objects)?;

    let mut mounts = own_folder.checkout(worktree, &objects);
    mounts.extend(earlier);
    mounts.extend(inbound::mount(&spec.socket));
    let submodules = submodules.into_iter().filter(|(path, _)| files::is_plain_folder(worktree, path));
    mounts.extend(submodules.map(|(path, files)| Mount::read(files, worktree.join(path))));
    let tools = borrow_tools(engine, &project, task, worktree, &own_folder.folder).await?;
    mounts.extend(tools.mounts);
    let mut variables = variables_for(sandbox, tools.variables, std::mem::take(&mut spec.env), run.as_ref());
    let mut addresses = tools.texts;
    let staged = own_folder.folder.join("settings");
    if let Some(run) = run {
        let own = home::folder(engine, task);
        let socket = spec.socket.with_extension("guest");
        let belongings = run.pack(engine, task, sandbox, &staged).await?;
        let ForAgent { program, files, .. } = run;
        let reads = belongings.reads;
        // What the sandbox and Coppice set outranks these.
        variables.splice(..0, belongings.variables);
        addresses.extend(belongings.texts);
        mounts.extend(reads.iter().filter(|path| path.exists()).map(|path| Mount::read(path, path)));
        variables
            .extend([("HOME".into(), own.display().to_string()), (env::HOLDER.into(), HOLDER_SOCKET.into())]);
        mounts.extend([
            Mount::write(&own, &own),
            Mount::read(files, files),
            Mount::read(&socket, HOLDER_SOCKET),
        ]);
        mounts.push(Mount::read(engine.home.guest_sockets(), SOCKETS));
        mounts.extend(program.mounts.iter().cloned());
        spec.guest_socket = Some(socket);
    }
    mounts.extend(staged.exists().then(|| Mount::read(staged, SETTINGS)));
    for shared in environment::shared(&engine.home, task).iter() {
        mounts.extend([Mount::write(shared, shared), Mount::write(shared, "/shared")]);
    }
    for mount in sandbox.mounts.iter().flatten() {
        let host = files::expand(&mount.host_path);
        let inside = files::expand(mount.inside());
        mounts.push(Mount { host, inside, is_writable: mount.is_writable() });
    }
    mounts.extend(programs::coppice(engine, sandbox, &own_folder.folder)?);
    let env_file = own_folder.folder.join("env");
    mounts.push(Mount::read(&env_file, "/coppice/env"));

    let search_path = task.search_path.as_deref();
    let mut outer = Vec::new();
    let mut enter = [carry::COPY, network::JOIN, ENTER, home::COPY].join("; ");
    // A container engine leaves files where it is started, and must read none that the sandbox wrote.
    let mut start_in = own_folder.folder.clone();
    if network::is_own(sandbox) {
        let settings = variables.iter().map(|(_, value)| value).chain(&addresses);
        let (argv, more) = network::prepare(&engine.program, search_path, &own_folder.folder, settings)?;
        outer = argv;
        mounts.extend(more);
    } else if sandbox.is_seatbelt() {
        let root = seatbelt::arrange(&own_folder, worktree, &mut mounts, &mut variables)?;
        enter = enter.replace("/coppice/", &format!("{}/", root.display()));
        start_in = spec.cwd.clone();
    } else if is_in_virtual_machine(sandbox, search_path).await? {
        let program = vet::engine_program(sandbox, search_path)?;
        if let Some(argv) =
            tunnel::prepare(&engine.program, &program, &own_folder.name, &mut mounts, &mut variables)
        {
            outer = argv;
            enter = format!("{enter}; {}", tunnel::JOIN);
        }
    }
    write_variables(&env_file, &variables)?;

    let script = format!("{enter}; {RUN}");
    let argv: Vec<_> = ["-c", &script, "sandbox"].map(str::to_owned).into_iter().chain(spec.argv).collect();
    let confined = Confined {
        sandbox,
        name: own_folder.name,
        mounts,
        cwd: &spec.cwd,
        has_terminal: true,
        is_kept: line != SHELL,
    };
    let argv = [outer, command(confined, search_path, argv).await?].concat();
    Ok(Spec { argv, cwd: start_in, replaces_env: false, ..spec })
}

async fn is_in_virtual_machine(sandbox: &Sandbox, search_path: Option<&str>) -> Result<bool> {
    if !sandbox.is_container() {
        return Ok(false);
    }
    let described = container::describe(&vet::engine_program(sandbox, search_path)?, sandbox).await?;
    Ok(described.is_in_virtual_machine(coppice_platform::System::CURRENT))
}

/// A container has its image's tools instead.
async fn borrow_tools(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    worktree: &Path,
    own: &Path,
) -> Result<tools::Tools> {
    let borrows = |sandbox: &Sandbox| sandbox.is_unattended() && sandbox.is_light();
    if !task.composition.confinement().is_some_and(borrows) {
        return Ok(tools::Tools::default());
    }
    let user = environment::stored::load(&engine.home, task)?;
    let mut private = [&user.checkouts[..], &vet::own_folders(engine)].concat();
    private.extend([&project.path, &project.common].map(PathBuf::from));
    let worktree = worktree.to_owned();
    let own = own.to_owned();
    engine.blocking(move || tools::lend(&user, &worktree, &own, &private)).await?
}

/// The command that runs `/bin/sh` with `arguments` in the confined.
async fn command(
    mut confined: Confined<'_>,
    search_path: Option<&str>,
    arguments: Vec<String>,
) -> Result<Vec<String>> {
    confined.mounts.sort();
    confined.mounts.dedup_by(|later, earlier| later.inside == earlier.inside);
    let program = vet::engine_program(confined.sandbox, search_path)?.display().to_string();
    let start = match confined.sandbox.engine {
        Some(SandboxEngine::Podman | SandboxEngine::Docker) => container::command(program, &confined).await?,
        Some(SandboxEngine::Seatbelt) => seatbelt::command(program, &confined),
        _ => bubblewrap::command(program, &confined),
    };
    Ok([start, arguments].concat())
}

/// Removes what is left of one of the task's programs. Returns what to say if it ran out of memory.
pub async fn release(engine: &Engine, task: &TaskRow, line: &str) -> Result<Option<String>> {
    let (Some(sandbox), own_folder) = (task.composition.confinement(), SandboxFolder::of(engine, task, line))
    else {
        return Ok(None);
    };
    if sandbox.is_pod() {
        return Ok(pod::release(engine, task, line).await);
    }
    // Its variables are written last, and removed only once it is gone.
    if !own_folder.folder.join("env").exists() {
        return Ok(None);
    }
    let mut was_out_of_memory = false;
    if sandbox.is_seatbelt() {
        seatbelt::remove(engine, &own_folder).await?;
    } else if sandbox.is_container() {
        let program = vet::engine_program(sandbox, task.search_path.as_deref())?;
        was_out_of_memory = container::remove(&program, sandbox, &own_folder).await?;
    }
    files::discard(&own_folder.folder.join("settings"));
    files::discard(&own_folder.folder.join("env"));
    let limit =
        sandbox.memory.as_ref().map(|memory| format!(" (its sandbox allows {memory})")).unwrap_or_default();
    Ok(was_out_of_memory.then(|| format!("ran out of memory{limit}")))
}
