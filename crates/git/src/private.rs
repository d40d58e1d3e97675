//! A private git folder for a worktree's files, for a sandbox to commit in.
//!
//! It borrows the repository's objects and shares nothing else. Git on the host never opens it: its
//! commits come back as a bundle, which is data.

use std::fs;
use std::path::{Path, PathBuf};

use crate::run::{Error, Result, git};
use crate::{Repo, Worktree};

/// What git needs to see the files as the host's git does.
const CARRIED: &str = r"^(user\.(name|email)|core\.(autocrlf|eol|filemode|ignorecase|symlinks|sparsecheckout.*)|index\.sparse)$";

impl Repo {
    /// Makes `folder` stand where the worktree stands now, with the `target` branch beside its own.
    /// Returns the folders of objects that it borrows.
    pub fn make_private(&self, worktree: &Worktree, folder: &Path, target: &str) -> Result<Vec<PathBuf>> {
        let (admin, head) = (worktree.admin()?, worktree.head()?);
        let put = |name: &str, text: &[u8]| {
            fs::create_dir_all(folder.join(name).parent().unwrap_or(folder))?;
            fs::write(folder.join(name), text)
        };
        let branch = worktree.branch()?;
        for (name, commit) in [(Some(target), self.tip(target)?), (branch.as_deref(), Some(head.clone()))] {
            name.zip(commit).map_or(Ok(()), |(name, commit)| {
                put(&format!("refs/heads/{name}"), (commit + "\n").as_bytes())
            })?;
        }
        fs::create_dir_all(folder.join("refs"))?;
        put(
            "HEAD",
            (branch.map_or(head.clone(), |branch| format!("ref: refs/heads/{branch}")) + "\n").as_bytes(),
        )?;

        let format = if head.len() == 64 {
            "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256"
        } else {
            ""
        };
        let mut config = format!(
            "[user]\nname = Coppice\nemail = coppice@localhost\n[gc]\nauto = 0\n[core]\nbare = false\n{format}\n"
        );
        for entry in worktree.git(&["config", "-z", "--get-regexp", CARRIED]).fields().unwrap_or_default() {
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            let (section, name) = key.split_once('.').unwrap_or_default();
            config += &format!(
                "[{section}]\n{name} = \"{}\"\n",
                value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', " ")
            );
        }
        put("config", config.as_bytes())?;

        let listed = git(&self.root, &["count-objects", "--verbose"]).text()?;
        let further = listed.lines().filter_map(|line| line.strip_prefix("alternate: ")).map(PathBuf::from);
        let objects: Vec<_> = [self.common.join("objects")].into_iter().chain(further).collect();
        put("objects/info/alternates", objects[0].as_os_str().as_encoded_bytes())?;

        let split = fs::read_dir(&admin)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let own = ["index", "MERGE_HEAD", "MERGE_MSG", "info/sparse-checkout"].map(str::to_owned);
        let own = own
            .into_iter()
            .chain(split.filter(|name| name.starts_with("sharedindex.")))
            .map(|name| (&admin, name));
        for (from, name) in own.chain(["shallow", "info/exclude"].map(|name| (&self.common, name.to_owned())))
        {
            fs::read(from.join(&name)).map_or(Ok(()), |bytes| put(&name, &bytes))?;
        }
        Ok(objects)
    }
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
