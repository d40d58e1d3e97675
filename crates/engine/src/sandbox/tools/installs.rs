//! The programs on the user's `PATH`, with what they need to run, read-only.

use std::path::{Path, PathBuf};

use super::Lender;
use crate::environment::tool_folders::folder;
use crate::sandbox::programs::is_system;

/// The folders of version managers, whose programs find one another there: the variable, and the usual place.
const MANAGERS: [(&str, &str); 16] = [
    ("RUSTUP_HOME", ".rustup"),
    ("NVM_DIR", ".nvm"),
    ("FNM_DIR", ".local/share/fnm"),
    ("VOLTA_HOME", ".volta"),
    ("PYENV_ROOT", ".pyenv"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
    ("UV_TOOL_DIR", ".local/share/uv/tools"),
    ("PIPX_HOME", ".local/share/pipx"),
    ("RBENV_ROOT", ".rbenv"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("SDKMAN_DIR", ".sdkman"),
    ("JAVA_HOME", ""),
    ("GOROOT", ""),
    ("DOTNET_ROOT", ""),
    ("ANDROID_HOME", ""),
];

/// What an install has beside its `bin`. Its `etc` and `var` may hold the user's keys and data.
const BESIDE_BIN: &str = "lib lib64 libexec include share ssl conf release pyvenv.cfg Cellar opt";
const MOST_LINKS: usize = 10;
const LAST_ON_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/coppice/bin";

impl Lender<'_> {
    pub(super) fn lend_installs(&mut self) {
        for (name, usual) in MANAGERS {
            if let Some(top) = folder(&self.user.variables, name, usual).filter(|top| self.lend_to_read(top))
            {
                self.set(name, &top);
            }
        }
        let mut search_path = Vec::new();
        for place in self.user.get("PATH").unwrap_or_default().split(':') {
            let moved = self.user.redirect(place, self.worktree, None);
            let real = Path::new(place).canonicalize().ok().filter(|_| place.starts_with('/'));
            if moved != place {
                search_path.push(moved);
            } else if let Some(real) = real.filter(|real| self.lend_to_read(real)) {
                self.lend_install(&real);
                real.read_dir()
                    .into_iter()
                    .flatten()
                    .flatten()
                    .for_each(|entry| self.lend_linked(entry.path()));
                search_path.push(real.display().to_string());
            }
        }
        search_path.push(LAST_ON_PATH.into());
        self.tools.variables.push(("PATH".into(), search_path.join(":")));
        if let Some(active) = self.user.get("VIRTUAL_ENV") {
            self.tools
                .variables
                .push(("VIRTUAL_ENV".into(), self.user.redirect(active, self.worktree, None)));
        }
        // Debian's Java keeps its settings there.
        for entry in Path::new("/etc").read_dir().into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with("java-") {
                self.lend_to_read(&entry.path());
            }
        }
    }

    /// True if `bin` is part of an install. A folder of the user's own scripts, or of another project's, is not.
    fn lend_install(&mut self, bin: &Path) -> bool {
        let Some(top) = bin.parent().filter(|_| bin.ends_with("bin") && !is_system(bin)) else {
            return false;
        };
        let is_project = top.join(".git").exists() && !top.join("Cellar").exists();
        if is_project || Some(top) == self.home.as_deref() {
            return false;
        }
        // Go needs all of its install.
        if top.join("pkg/tool").is_dir() {
            return self.lend_to_read(top);
        }
        // All kinds of programs keep their data in ~/.local/share.
        for name in BESIDE_BIN.split(' ').filter(|name| *name != "share" || !top.ends_with(".local")) {
            self.lend_to_read(&top.join(name));
        }
        self.lend_to_read(bin)
    }

    /// Lends what a link on the `PATH` leads to.
    fn lend_linked(&mut self, mut link: PathBuf) {
        for _ in 0..MOST_LINKS {
            let Some(target) = next_link(&link) else { return };
            link = target;
            if is_system(&link) || link.starts_with("/etc") {
                continue;
            }
            let package = link.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
            let is_lent = match package {
                Some(package) => self.lend_to_read(package),
                None => link.parent().is_some_and(|bin| self.lend_install(bin)),
            };
            if !is_lent && link.is_file() {
                self.lend_to_read(&link);
            }
        }
    }
}

fn next_link(link: &Path) -> Option<PathBuf> {
    let target = link.parent()?.join(link.read_link().ok()?);
    Some(target.parent()?.canonicalize().ok()?.join(target.file_name()?))
}
