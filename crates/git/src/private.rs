//! A private git folder for a worktree's files, for a sandbox to commit in.
//!
//! It borrows a copy of the history that it needs, and so cannot read the user's stashes or other branches. Git on the host never opens it: its
//! commits come back as a bundle, which is data.

use std::fs;
use std::path::Path;

use crate::{Error, Repo, Result, Worktree};

/// What git needs to see the files as the host's git does.
const CARRIED: &str = r"^(user\.(name|email)|core\.(autocrlf|eol|filemode|ignorecase|symlinks|sparsecheckout.*)|index\.sparse)$";

/// One setting, as a config file has it.
pub(crate) fn config_entry(key: &str, value: &str) -> String {
    let (section, name) = key.split_once('.').unwrap_or_default();
    let quoted = value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', " ");
    format!("[{section}]\n{name} = \"{quoted}\"\n")
}

fn put(file: &Path, text: impl AsRef<[u8]>) -> std::io::Result<()> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    fs::write(file, text)
}

/// Gives `folder` the worktree's HEAD and index, and the repository's objects on loan. Returns how its config
/// must begin.
pub(crate) fn lay_out_folder(worktree: &Worktree, folder: &Path) -> Result<String> {
    let admin = worktree.admin()?;
    let common = worktree.common()?;
    let head = worktree.head()?;
    match worktree.branch()? {
        Some(branch) => {
            put(&folder.join("refs/heads").join(&branch), format!("{head}\n"))?;
            put(&folder.join("HEAD"), format!("ref: refs/heads/{branch}\n"))?;
        }
        None => put(&folder.join("HEAD"), format!("{head}\n"))?,
    }
    fs::create_dir_all(folder.join("refs"))?;
    fs::create_dir_all(folder.join("info"))?;
    put(&folder.join("objects/info/alternates"), common.join("objects").as_os_str().as_encoded_bytes())?;

    let names = fs::read_dir(&admin)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let split = names.filter(|name| name.starts_with("sharedindex."));
    let own = ["index", "MERGE_HEAD", "MERGE_MSG", "info/sparse-checkout"].map(str::to_owned);
    let own = own.into_iter().chain(split).map(|name| (&admin, name));
    let shared = ["shallow", "info/exclude", "info/attributes"].map(|name| (&common, name.to_owned()));
    for (from, name) in own.chain(shared).filter(|(from, name)| from.join(name).exists()) {
        crate::files::copy_with_time(&from.join(&name), &folder.join(&name))?;
    }
    let mut config = config_entry("core.bare", "false");
    if head.len() == 64 {
        config += &config_entry("core.repositoryformatversion", "1");
        config += &config_entry("extensions.objectformat", "sha256");
    }
    Ok(config)
}

impl Repo {
    /// Makes `folder` stand where the worktree stands now, with the `target` branch beside its own.
    /// It borrows its objects from the folder `history`.
    pub fn make_private(
        &self,
        worktree: &Worktree,
        folder: &Path,
        target: &str,
        history: &Path,
    ) -> Result<()> {
        let tip = self.tip(target)?;
        if let Some(tip) = &tip {
            put(&folder.join("refs/heads").join(target), format!("{tip}\n"))?;
        }
        let mut config = lay_out_folder(worktree, folder)?;
        copy_history(
            worktree,
            [tip, worktree.merging()?, Some(worktree.head()?)].into_iter().flatten().collect(),
            history,
        )?;
        put(&folder.join("objects/info/alternates"), history.as_os_str().as_encoded_bytes())?;
        config += "[user]\nname = Coppice\nemail = coppice@localhost\n[gc]\nauto = 0\n";
        for entry in worktree.git(&["config", "-z", "--get-regexp", CARRIED]).fields().unwrap_or_default() {
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            config += &config_entry(key, value);
        }
        Ok(put(&folder.join("config"), config)?)
    }
}

/// Adds the history of `tips`, and what is staged, to a folder of objects. It copies only what is new there.
fn copy_history(worktree: &Worktree, mut tips: Vec<String>, history: &Path) -> Result<()> {
    const REMEMBERED: usize = 100;
    fs::create_dir_all(history.join("pack"))?;
    let lock = fs::File::create(history.join("lock"))?;
    lock.lock()?;
    let list = history.join("tips");
    let copied = fs::read_to_string(&list).unwrap_or_default();
    tips.retain(|tip| !copied.contains(tip));
    tips.dedup();
    let staged = worktree
        .git(&["diff-index", "--cached", "--no-renames", "--diff-filter=AMT", "HEAD", "--"])
        .text()?;
    let staged =
        staged.lines().filter(|line| !line.contains(" 160000 ")).filter_map(|line| line.split(' ').nth(3));
    let mut wanted: String =
        tips.iter().map(String::as_str).chain(staged).map(|id| format!("{id}\n")).collect();
    if !wanted.is_empty() {
        // The repository may have pruned some of those that were copied.
        let known =
            worktree.git(&["rev-list", "--no-walk", "--ignore-missing", "--stdin"]).input(&copied)?.text()?;
        wanted.extend(known.lines().map(|commit| format!("^{commit}\n")));
        // Git would make the pack in the repository, which may be on another disk.
        let own = worktree.common()?.join("objects");
        let pack =
            worktree.git(&["pack-objects", "--quiet", "--revs", "--non-empty", "--missing=allow-promisor"]);
        let pack = pack
            .env("GIT_OBJECT_DIRECTORY", history)
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", crate::files::as_alternate(&own));
        pack.args([history.join("pack/pack")]).input(wanted)?.run()?;
        let latest = tips.iter().map(String::as_str).chain(copied.lines()).take(REMEMBERED);
        fs::write(list, latest.map(|tip| format!("{tip}\n")).collect::<String>())?;
    }
    Ok(lock.unlock()?)
}

impl Worktree {
    /// Moves its branch and its index to the commit in `bundle`. Its files are left as they are.
    pub fn take_bundle(&self, bundle: &Path) -> Result<()> {
        // Not `fetch`, which would follow a file that names some other repository.
        let heads = self.git(&["bundle", "unbundle"]).args([bundle]).text()?;
        let head =
            heads.split(' ').next().filter(|id| id.len() >= 40 && id.chars().all(|c| c.is_ascii_hexdigit()));
        let head = head.ok_or_else(|| Error::Unsafe("its bundle names no commit".into()))?;
        self.git(&["rev-list", "--quiet", "--objects", head, "--not", "--all"]).run()?;
        self.git(&["reset", "--quiet", "--mixed", head]).run()
    }
}
