//! Confines what Coppice runs from files that nobody has reviewed: setup, checks, gates and hooks. They read
//! what the user reads, so toolchains work, and write only where a build has to.

mod caches;
mod method;
mod refusal;
mod wrappers;

use std::path::{Path, PathBuf};

use coppice_core::Result;
use coppice_platform::seatbelt::{self, Writes};
use coppice_platform::{System, folders, landlock};

use self::method::{Method, Situation};
pub use self::refusal::nesting;
use crate::environment::{self, Variables};
use crate::jobs::Job;
use crate::project;
use crate::support::OrWarn;
use crate::support::files;

pub struct Fence {
    worktree: PathBuf,
    side: PathBuf,
    variables: Variables,
    /// Writable wherever they are: its own folders, and those of `project.writable`.
    granted: Vec<PathBuf>,
    /// Not writable even if they are in a temporary folder or a cache.
    protected: Vec<PathBuf>,
    coppice: PathBuf,
}

fn existing(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut found: Vec<_> = paths.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
    found.sort();
    found.dedup();
    found
}

/// The name of what confines the commands of a user with these variables. An error if nothing can.
pub fn examine(variables: &Variables) -> Result<&'static str> {
    let sockets = wrappers::engine_sockets(variables, &[]);
    let situation = Situation {
        system: System::CURRENT,
        has_landlock: landlock::is_available(),
        is_nested: false,
        socket: sockets.first().map(PathBuf::as_path),
    };
    match method::choose(&situation, || wrappers::working(System::CURRENT)) {
        Ok(Method::Landlock) => Ok("Landlock"),
        Ok(Method::Bubblewrap(_)) => Ok("bubblewrap"),
        Ok(Method::Seatbelt(_)) => Ok("Seatbelt"),
        Err(why) => Err(crate::engine::explain(coppice_git::Error::Unconfinable(why))),
    }
}

impl Fence {
    /// `None` if the task has a sandbox, or the user has agreed that this project runs unconfined.
    pub fn around(job: &Job<'_>, worktree: &Path, variables: &Variables) -> Result<Option<Self>> {
        let Job { engine, task, project, .. } = job;
        // Not the task's settings, so that a change applies to the task that called for it.
        let own = project::own_settings(&engine.config()?, project);
        if task.composition.confinement().is_some() || own.unconfined == Some(true) {
            return Ok(None);
        }
        let repo = project.repo();
        let side = environment::side_folder(&engine.home, worktree);
        let asked = own.writable.iter().chain(&task.settings.writable).flatten();
        let mut granted: Vec<_> = asked.map(|path| files::expand(&path.replace("$HOME/", "~/"))).collect();
        // One that is relative is in the user's checkout, where nothing is made unasked.
        granted.retain_mut(|path| {
            path.is_absolute() || {
                *path = repo.root.join(&path);
                path.exists()
            }
        });
        granted.extend([worktree.to_owned(), side.clone()]);
        granted.extend(environment::shared(&engine.home, task));
        let mut protected = job.local_folders();
        protected.extend([repo.common, engine.home.config_file()]);
        protected.extend(variables.get("HOME").map(PathBuf::from));
        Ok(Some(Self {
            worktree: worktree.into(),
            side,
            variables: variables.clone(),
            granted,
            protected,
            coppice: engine.program.clone(),
        }))
    }

    fn rules(&self, git_folders: &[PathBuf]) -> Writes {
        // A rule can only name what exists. One that cannot be made is refused when it is written to.
        for folder in self.granted.iter().filter(|path| !path.exists()) {
            std::fs::create_dir_all(folder).or_warn("make a writable folder");
        }
        let protected = existing(self.protected.iter().cloned());
        let own_temporary = self.variables.get("TMPDIR").map(Path::new);
        let temporary = existing(folders::temporary(System::CURRENT, own_temporary));
        let mut open = caches::prepare(&self.variables);
        open.extend(temporary.iter().cloned());
        open.retain(|place| {
            place.canonicalize().is_ok_and(|real| !protected.iter().any(|folder| folder.starts_with(&real)))
        });
        open.extend(self.granted.iter().chain(git_folders).cloned());
        // An earlier command may have made a link of one that is inside another.
        let is_inside_another =
            |place: &&PathBuf| open.iter().any(|other| other != *place && place.starts_with(other));
        let writable = existing(open.iter().filter(|place| !is_inside_another(place)).cloned());
        Writes { temporary, protected, writable }
    }
}

impl coppice_git::Fence for Fence {
    fn prefix(&self, git_folders: &[PathBuf]) -> Result<Vec<String>, String> {
        let rules = self.rules(git_folders);
        let mut variables = caches::variables(&self.variables, &self.worktree);
        let sockets = wrappers::engine_sockets(&self.variables, &rules.writable);
        let situation = Situation {
            system: System::CURRENT,
            has_landlock: landlock::is_available(),
            is_nested: rules.temporary.iter().any(|folder| !rules.writable.contains(folder)),
            socket: sockets.first().map(PathBuf::as_path),
        };
        let command = match method::choose(&situation, || wrappers::working(System::CURRENT))? {
            Method::Seatbelt(program) => [vec![program], seatbelt::fence(&rules, &sockets)].concat(),
            Method::Bubblewrap(program) => wrappers::bubblewrap(program, &rules, &sockets),
            Method::Landlock => {
                if situation.is_nested {
                    let private = self.side.join("tmp");
                    std::fs::create_dir_all(&private).map_err(|cause| cause.to_string())?;
                    variables.push(format!("TMPDIR={}", private.display()));
                }
                let paths = rules.writable.iter().map(|path| path.display().to_string());
                let start = [self.coppice.display().to_string(), "confine".into()];
                start.into_iter().chain(paths).chain(["--".into()]).collect()
            }
        };
        let set = (!variables.is_empty()).then(|| "/usr/bin/env".to_owned());
        Ok(command.into_iter().chain(set).chain(variables).collect())
    }

    fn explain(&self, output: &str) -> String {
        refusal::explain(output, &self.worktree, &self.rules(&[]).writable)
    }
}
