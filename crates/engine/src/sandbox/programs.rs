//! Brings the agent's program, and `coppice`, into a sandbox without the folders around them.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, Result};
use coppice_platform::{System, containers};

use super::bubblewrap::SYSTEM;
use super::{COPPICE, Mount};
use crate::agents::{self, Agent};
use crate::engine::Engine;
use crate::support::files;

/// An image's own copy is sure to run there. The host's may need another C library.
pub(super) const CHOOSER: &str = "#!/bin/sh\n[ -x /usr/local/bin/coppice ] && exec /usr/local/bin/coppice \"$@\"\nexec /coppice/host-coppice \"$@\"\n";

const HOSTS_COPY: &str = "/coppice/host-coppice";

/// An agent's command as a sandbox runs it.
pub struct Program {
    pub command: Vec<String>,
    /// The path of `coppice` there.
    pub coppice: String,
    pub(super) mounts: Vec<Mount>,
}

pub(super) fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|folder| path.starts_with(folder))
}

impl Program {
    /// It is never looked for in the worktree, where the agent could leave a link to any file of the host's.
    pub async fn find(engine: &Engine, agent: &Agent, sandbox: &Sandbox, root: &Path) -> Result<Self> {
        let mut command = agent.argv[..agent.command_length].to_vec();
        let mut mounts = Vec::new();
        let mut on_path = agent.variable("PATH").unwrap_or_default();
        let coppice = match sandbox.is_seatbelt() {
            true => own_program(engine)?.display().to_string(),
            false => COPPICE.to_owned(),
        };
        if Path::new(&command[0]) == engine.program {
            command[0] = coppice.clone();
            return Ok(Self { command, coppice, mounts });
        } else if sandbox.is_pod() {
            return Ok(Self { command, coppice, mounts });
        } else if sandbox.image.is_none() {
            let located = agent.locate(&[root]).await?;
            command[0] = located.program.display().to_string();
            on_path = located.search_path;
        }
        for word in command.iter_mut().filter(|word| word.starts_with('/')) {
            let Some(real) = Path::new(word).canonicalize().ok().filter(|real| real.is_file()) else {
                continue;
            };
            if sandbox.image.is_none() {
                mounts.extend(interpreter(&real, &on_path));
            }
            if !is_system(&real) {
                // A package from npm needs those beside it.
                let whole = real
                    .ancestors()
                    .filter(|folder| folder.ends_with("node_modules"))
                    .last()
                    .unwrap_or(&real);
                mounts.push(Mount::read(whole, whole));
            }
            if !is_system(Path::new(word)) || !is_system(&real) {
                *word = real.display().to_string();
            }
        }
        Ok(Self { command, coppice, mounts })
    }
}

/// A script's interpreter, if the system does not have it: a Node from a version manager, say.
fn interpreter(script: &Path, search_path: &str) -> Option<Mount> {
    let words = agents::shebang(script)?;
    let (host, inside) = match words.first()?.as_str() {
        "/usr/bin/env" => {
            let name = words[1..].iter().find(|word| !word.starts_with('-'))?;
            (which::which_in(name, Some(search_path), "/").ok()?, Path::new(COPPICE).with_file_name(name))
        }
        path => (PathBuf::from(path), path.into()),
    };
    let real = host.canonicalize().ok()?;
    (!is_system(&real) && !is_system(&inside)).then(|| Mount::read(real, inside))
}

fn failed(cause: std::io::Error) -> Error {
    Error::storage("give a sandbox the coppice program", cause)
}

fn own_program(engine: &Engine) -> Result<PathBuf> {
    engine.program.canonicalize().map_err(failed)
}

/// For a container whose image has none.
pub(super) fn hosts_copy(engine: &Engine) -> Result<Option<Mount>> {
    let own = own_program(engine)?;
    Ok(containers::runs_host_programs(System::CURRENT).then(|| Mount::read(own, HOSTS_COPY)))
}

pub(super) fn coppice(engine: &Engine, sandbox: &Sandbox, folder: &Path) -> Result<Vec<Mount>> {
    if sandbox.image.is_none() {
        return Ok(vec![Mount::read(own_program(engine)?, COPPICE)]);
    }
    let chooser = folder.join("coppice");
    files::write(&chooser, CHOOSER)?;
    std::fs::set_permissions(&chooser, std::fs::Permissions::from_mode(0o755)).map_err(failed)?;
    Ok(hosts_copy(engine)?.into_iter().chain([Mount::read(chooser, COPPICE)]).collect())
}
