//! A sandbox on macOS, with no image. Seatbelt mounts nothing: it allows or denies each path where it is.
//!
//! So a mount becomes a rule for its path on the host. What would have been in `/coppice` is a link in a folder of
//! this one program's, and variables are changed to lead there.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use coppice_api::env;
use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, Result};
use coppice_git::files::quote;
use coppice_platform::seatbelt::{self, Access};
use coppice_terminal::tree;

use super::{COMMANDS_HOME, Confined, INSIDE, Mount, SETTINGS, SOCKETS, SandboxFolder, container, failure};
use crate::engine::Engine;
use crate::support::files;

const SEARCH_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";
/// In the host's folder for the program, this link leads to the folder that stands for `/coppice`.
const ROOT_LINK: &str = "root";

/// Refuses the settings that take a mount or a device.
pub(super) fn check_settings(sandbox: &Sandbox) -> Result<()> {
    let is_moved = sandbox.mounts.iter().flatten().any(|mount| mount.inside() != mount.host_path);
    let setting = [("container_path", is_moved), ("gpu", sandbox.gpu == Some(true))];
    match setting.into_iter().find(|(_, is_set)| *is_set) {
        Some((name, _)) => Err(failure(
            format!("seatbelt cannot provide the sandbox's `{name}`"),
            "Set `engine` to podman or docker, or take that setting out.",
        )),
        None => Ok(()),
    }
}

/// Runs a shell under the sandbox's own profile.
pub(super) async fn check(program: &Path, sandbox: &Sandbox) -> Result<()> {
    let confined = Confined {
        sandbox,
        name: String::new(),
        mounts: Vec::new(),
        cwd: Path::new("/"),
        has_terminal: false,
        is_kept: false,
    };
    let argv = command(program.display().to_string(), &confined);
    let arguments: Vec<_> = argv[1..].iter().map(String::as_str).chain(["-c", ":"]).collect();
    container::ask(Path::new(&argv[0]), &arguments).await.map(drop).map_err(|why| {
        let hint = match seatbelt::shows_nesting(&why) {
            true => seatbelt::ADVICE,
            false => "Please report it. Meanwhile, set the sandbox's `engine` to podman or docker.",
        };
        failure(format!("seatbelt is not working: {why}"), hint)
    })
}

/// Makes the folder that stands for `/coppice`, and returns it.
pub(super) fn arrange(
    own_folder: &SandboxFolder,
    worktree: &Path,
    mounts: &mut Vec<Mount>,
    variables: &mut Vec<(String, String)>,
) -> Result<PathBuf> {
    let failed = |cause| Error::storage("make a sandbox's folder", cause);
    // Not in the task's folder, whose path is too long for a socket's.
    let mut builder = tempfile::Builder::new();
    let made = builder.prefix("coppice-").permissions(Permissions::from_mode(0o700)).tempdir_in("/tmp");
    let made = made.map_err(failed)?;
    let root = made.path().canonicalize().map_err(failed)?;

    let mut stand_ins: Vec<_> = mounts
        .iter()
        .filter(|mount| mount.host.starts_with(own_folder.folder.join("tools")))
        .cloned()
        .collect();
    stand_ins.push(Mount::read(&root, INSIDE));
    let search_path = redirect(variables, &root, &stand_ins);
    // A login shell on macOS puts the system's folders first, and with them another git.
    let staged = own_folder.folder.join("settings");
    for profile in [".profile", ".zprofile"] {
        files::write(
            &staged.join(profile),
            format!("PATH={}\n", quote(&format!("{}/bin:{search_path}", root.display()))),
        )?;
    }
    mounts.push(Mount::read(staged, SETTINGS));

    for (link, target) in links(mounts, &stand_ins) {
        let folder = link.parent().unwrap_or(&root);
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(failed)?;
        symlink(target, link).map_err(failed)?;
    }
    write_commands(&root, &own_folder.folder.join("git"), worktree, &search_path).map_err(failed)?;
    let temporary = root.join("tmp");
    fs::create_dir(&temporary).map_err(failed)?;
    mounts.extend([Mount::read(&root, &root), Mount::write(&temporary, &temporary)]);
    symlink(&root, own_folder.folder.join(ROOT_LINK)).map_err(failed)?;
    drop(made.keep());
    Ok(root)
}

/// Changes the variables that name a path which is not on the host. Returns the `PATH`, less the sandbox's own `bin`.
fn redirect(variables: &mut Vec<(String, String)>, root: &Path, stand_ins: &[Mount]) -> String {
    let own = |path: &str| root.join(path).display().to_string();
    for (_, value) in variables.iter_mut() {
        let stand_in = stand_ins.iter().find(|mount| mount.inside == Path::new(value));
        if let Some(mount) = stand_in {
            *value = mount.host.display().to_string();
        } else if let Some(rest) = value.strip_prefix("/coppice/") {
            *value = own(rest);
        } else if value == COMMANDS_HOME {
            *value = own("tmp/home");
        }
    }
    let given = variables.iter().rfind(|(name, _)| name == "PATH").map_or(SEARCH_PATH, |(_, value)| value);
    let search_path = format!("{}:/usr/sbin:/sbin", given.trim_end_matches(":/coppice/bin"));
    // zsh and Claude Code would otherwise write to /tmp itself.
    let defaults = [("TMPDIR", "tmp"), ("TMPPREFIX", "tmp/zsh"), ("CLAUDE_CODE_TMPDIR", "tmp")];
    variables.splice(..0, defaults.map(|(name, path)| (name.to_owned(), own(path))));
    // Not every version of macOS has that locale.
    for (_, value) in variables.iter_mut().filter(|(name, value)| name == "LANG" && value == "C.UTF-8") {
        *value = "en_US.UTF-8".into();
    }
    variables.push(("PATH".into(), format!("{}:{search_path}", own("bin"))));
    // These would start a second sandbox, which macOS refuses.
    variables.extend(["GEMINI_SANDBOX", "QWEN_SANDBOX"].map(|name| (name.to_owned(), "false".to_owned())));
    search_path
}

/// For each mount directly within a folder that stands for another: the link to make there, and where it leads.
fn links(mounts: &[Mount], stand_ins: &[Mount]) -> Vec<(PathBuf, PathBuf)> {
    let mut links = Vec::new();
    for mount in mounts {
        let is_above =
            |other: &&Mount| other.inside != mount.inside && mount.inside.starts_with(&other.inside);
        let nearest = mounts.iter().chain(stand_ins).filter(is_above).max_by_key(|other| &other.inside);
        let Some(above) = nearest.filter(|above| stand_ins.contains(above)) else { continue };
        let link = above.host.join(mount.inside.strip_prefix(&above.inside).unwrap_or(&mount.inside));
        // A client accepts only a real folder of sockets.
        links.push(match mount.inside == Path::new(SOCKETS) {
            true => (link.join("engine.sock"), mount.host.join("engine.sock")),
            false => (link, mount.host.clone()),
        });
    }
    links.sort();
    links.dedup_by(|later, earlier| later.0 == earlier.0);
    links
}

fn write_commands(root: &Path, private: &Path, worktree: &Path, search_path: &str) -> io::Result<()> {
    let git = which::which_in("git", Some(search_path), "/").unwrap_or_else(|_| "/usr/bin/git".into());
    let paths = [("git", git), ("private", private.canonicalize()?), ("worktree", worktree.canonicalize()?)];
    let head = paths.map(|(name, path)| format!("{name}={}\n", quote(&path.to_string_lossy()))).concat();
    let git = format!("#!/bin/sh\n{head}{}", include_str!("git.sh"));
    for (name, script) in [("git", git.as_str()), ("mktemp", include_str!("mktemp.sh"))] {
        let file = root.join("bin").join(name);
        // A link of that name would lead to one of the user's programs.
        files::discard(&file);
        fs::write(&file, script)?;
        fs::set_permissions(&file, Permissions::from_mode(0o755))?;
    }
    Ok(())
}

/// A socket or a file of variables may have yet to be made.
fn real(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
}

fn grants(mounts: &[Mount]) -> Vec<(PathBuf, Access)> {
    let mut granted = Vec::new();
    for mount in mounts {
        let access = match mount.is_writable {
            true => Access::Write,
            false if mount.is_socket() => Access::Connect,
            false => Access::Read,
        };
        granted.extend(real(&mount.host).map(|path| (path, access)));
        // What it would have covered, such as the worktree's `.git`, must stay as it is.
        let covers = |folder: &&Mount| {
            folder.is_writable && folder.host == folder.inside && mount.inside.starts_with(&folder.inside)
        };
        if let Some(folder) = mounts.iter().find(covers).filter(|_| access == Access::Read) {
            let covered = real(&folder.host).zip(mount.inside.strip_prefix(&folder.inside).ok());
            granted.extend(covered.map(|(folder, rest)| (folder.join(rest), Access::Read)));
        }
    }
    granted
}

pub(super) fn command(program: String, confined: &Confined) -> Vec<String> {
    // Only here is the name of its terminal known.
    let start = format!(
        r#"cd "$1" || exit; shift; terminal=$(/usr/bin/tty) || terminal=/dev/null
        exec /usr/bin/env -i PATH={SEARCH_PATH} "$0" -D "{}=$terminal" "$@""#,
        seatbelt::TERMINAL
    );
    let mut argv = vec!["/bin/sh".into(), "-c".into(), start, program, confined.cwd.display().to_string()];
    argv.extend(seatbelt::sandbox(&grants(&confined.mounts), confined.sandbox.has_network()));
    argv.push("/bin/sh".into());
    argv
}

/// Ends what the program left running, which does not have its holder's mark, and removes its folder.
pub(super) async fn remove(engine: &Engine, own_folder: &SandboxFolder) -> Result<()> {
    let Ok(root) = own_folder.folder.join(ROOT_LINK).read_link() else { return Ok(()) };
    let remove = move || tree::end_marked(env::HOME, &root, None).map(|_| files::discard(&root));
    engine.blocking(remove).await?.map_err(|cause| Error::storage("list processes", cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_made_only_in_a_folder_of_the_sandboxs_own() {
        let cargo = Mount::write("/own/tools/CARGO_HOME", "/home/.cargo");
        let mounts = [
            cargo.clone(),
            Mount::write("/home/.cargo/registry", "/home/.cargo/registry"),
            Mount::read("/home/.cargo/registry/tool", "/home/.cargo/registry/tool"),
            Mount::write("/tree", "/tree"),
            Mount::read("/own/dot-git", "/tree/.git"),
            Mount::read("/run/guest", SOCKETS),
        ];
        let expected = [
            ("/own/tools/CARGO_HOME/registry", "/home/.cargo/registry"),
            ("/root/run/engine.sock", "/run/guest/engine.sock"),
        ];
        assert_eq!(
            links(&mounts, &[cargo, Mount::read("/root", INSIDE)]),
            expected.map(|(link, target)| (link.into(), target.into()))
        );
    }
}
