//! Puts a worktree away so that it can be brought back byte for byte.
//!
//! The folder itself moves to the trash. No commit could hold all of it: ignored files, nested
//! repositories and a half-done merge would be lost. Refs keep its commits, its index and a
//! snapshot of its files from garbage collection, and outlast the trash.

use std::fs;
use std::path::{Path, PathBuf};

use crate::run::git;
use crate::{Repo, Result, Worktree};

impl Repo {
    /// Safe to repeat after an interruption. `key` names the worktree in refs.
    pub fn put_away(&self, worktree: &Worktree, trash: &Path, key: &str) -> Result<()> {
        let path = worktree.path.as_path();
        if path.exists() {
            // If git no longer knows the folder, its files are still worth keeping.
            let _ = self.pin_contents(worktree, key);
            fs::create_dir_all(trash.parent().unwrap_or(trash))?;
            fs::rename(path, trash)?;
        }
        let Ok(_lock) = self.lock_worktrees() else { return Ok(()) };
        let kept = self.kept_admin(key);
        match self.admin_of(trash, path) {
            // A later worktree may have been given the same admin folder.
            Some(admin) if !kept.exists() => {
                fs::create_dir_all(self.common.join("coppice"))?;
                Ok(fs::rename(admin, kept)?)
            }
            Some(_) => Ok(()),
            None => git(&self.root, &["worktree", "remove", "--force"]).args([path]).succeeds().map(drop),
        }
    }

    /// Deletes a worktree and its branch. For [`Self::bring_back`], its ignored files go to the trash and refs
    /// keep the rest. Safe to repeat after an interruption.
    pub fn clear_away(&self, worktree: &Worktree, trash: &Path, key: &str, branch: &str) -> Result<()> {
        let doomed = trash.with_extension("deleting");
        if worktree.path.exists() {
            if worktree.uncommitted()?.is_empty() {
                git(&self.root, &["update-ref", "-d", &closed(key, "files")]).run()?;
                self.pin(&closed(key, "head"), &worktree.head()?)?;
            } else {
                self.pin_contents(worktree, key)?;
            }
            keep_ignored(worktree, &ignored_files(trash))?;
            // Half deleted where it is, it would be taken for a worktree whose files were removed.
            fs::create_dir_all(trash.parent().unwrap_or(trash))?;
            let _ = fs::remove_dir_all(&doomed);
            fs::rename(&worktree.path, &doomed)?;
        }
        let _ = fs::remove_dir_all(doomed);
        self.discard_worktree(&worktree.path)?;
        // A branch that has moved from what was pinned stays.
        let Some(head) = self.resolve(&closed(key, "head"))? else { return Ok(()) };
        git(&self.root, &["update-ref", "-d", &format!("refs/heads/{branch}"), &head]).succeeds().map(drop)
    }

    /// Deletes a worktree and its branch, in which nothing was meant to change. Whatever did is kept under the ref `kept`.
    pub fn throw_away(&self, worktree: &Worktree, branch: &str, base: &str, kept: &str) -> Result<()> {
        if worktree.admin().is_ok() && (worktree.head()? != base || !worktree.uncommitted()?.is_empty()) {
            self.pin(kept, &worktree.snapshot()?)?;
        }
        self.discard_worktree(&worktree.path)?;
        git(&self.root, &["update-ref", "-d", &format!("refs/heads/{branch}")]).run()
    }

    fn pin_contents(&self, worktree: &Worktree, key: &str) -> Result<()> {
        worktree.admin()?;
        // One from an earlier closing must not stand in for a snapshot that fails now.
        git(&self.root, &["update-ref", "-d", &closed(key, "files")]).run()?;
        self.pin(&closed(key, "head"), &worktree.head()?)?;
        if let Some(index) = worktree.git(&["write-tree"]).optional()? {
            self.pin(&closed(key, "index"), &index)?;
        }
        self.pin(&closed(key, "files"), &worktree.snapshot()?)
    }

    /// The admin folder that the checkout now at `moved` had while it was at `path`.
    fn admin_of(&self, moved: &Path, path: &Path) -> Option<PathBuf> {
        let link = fs::read_to_string(moved.join(".git")).ok()?;
        let name = Path::new(link.strip_prefix("gitdir:")?.trim()).file_name()?;
        let admin = self.common.join("worktrees").join(name);
        let back = PathBuf::from(fs::read_to_string(admin.join("gitdir")).ok()?.trim());
        (back.parent()?.file_name() == path.file_name()).then_some(admin)
    }

    fn kept_admin(&self, key: &str) -> PathBuf {
        self.common.join("coppice").join(key)
    }

    /// Whether refs hold the files of a worktree that was put away, but for the ignored ones.
    pub fn outlasts_trash(&self, key: &str) -> Result<bool> {
        Ok(self.resolve(&closed(key, "files"))?.is_some())
    }

    /// Undoes [`Self::put_away`]. If the trash was emptied, all but ignored files come back.
    pub fn bring_back(
        &self,
        worktree: &Worktree,
        trash: &Path,
        key: &str,
        branch: &str,
        base: &str,
    ) -> Result<()> {
        let path = worktree.path.as_path();
        let kept = self.kept_admin(key);
        let head = self.resolve(&closed(key, "head"))?;
        let tip = self.tip(branch)?;
        let in_use =
            self.checkout_of(branch)?.is_some_and(|checkout| checkout.path.file_name() != path.file_name());
        // The branch may have been moved, or checked out, while the worktree was away.
        let detach = in_use || (tip.is_some() && head.is_some() && tip != head);
        let head = head.or(tip.clone()).unwrap_or_else(|| base.to_owned());
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        if trash.exists() && kept.exists() {
            let _lock = self.lock_worktrees()?;
            let admin = self.common.join("worktrees").join(format!("coppice-{key}"));
            let former = fs::read_to_string(trash.join(".git"))?;
            let former = PathBuf::from(former.trim_start_matches("gitdir:").trim());
            // Submodules find their repositories through the admin folder's former name.
            let admin = if former.is_absolute() && former.starts_with(&self.common) && !former.exists() {
                former
            } else {
                admin
            };
            fs::create_dir_all(self.common.join("worktrees"))?;
            fs::write(trash.join(".git"), format!("gitdir: {}\n", admin.display()))?;
            fs::write(kept.join("gitdir"), format!("{}\n", path.join(".git").display()))?;
            fs::rename(&kept, admin)?;
            fs::rename(trash, path)?;
            if detach {
                worktree.git(&["update-ref", "--no-deref", "HEAD", &head]).run()?;
            } else if tip.is_none() {
                self.pin(&format!("refs/heads/{branch}"), &head)?;
            }
        } else if trash.exists() {
            fs::rename(trash, path)?;
        } else if !path.exists() {
            self.add_worktree(worktree, (!detach).then_some(branch), &head)?;
            if let Some(files) = self.resolve(&closed(key, "files"))? {
                worktree.lay_out(&files)?;
                worktree.unstage()?;
            }
            let _ = fs::remove_dir_all(kept);
        }
        Ok(move_into(&ignored_files(trash), path)?)
    }
}

fn closed(key: &str, part: &str) -> String {
    format!("refs/coppice/{key}/closed-{part}")
}

/// Where the ignored files of a worktree that was cleared away are kept.
pub fn ignored_files(trash: &Path) -> PathBuf {
    trash.with_extension("ignored")
}

/// Installed packages, and folders that say that they are caches, would fill the disk in a large batch.
fn can_be_made_again(folder: &Path) -> bool {
    folder.ends_with("node_modules")
        || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| folder.join(mark).exists())
}

fn keep_ignored(worktree: &Worktree, kept: &Path) -> Result<()> {
    let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    // No snapshot holds a repository that the agent made either.
    let mut nested = worktree.git(&["ls-files", "-z", "--others", "--exclude-standard"]).fields()?;
    nested.retain(|path| path.ends_with('/'));
    for path in [worktree.git(&list).fields()?, nested].concat() {
        let path = path.trim_end_matches('/');
        let from = worktree.path.join(path);
        let to = kept.join(path);
        // A folder is listed along with what is in it.
        if from.symlink_metadata().is_ok() && !can_be_made_again(&from) {
            fs::create_dir_all(to.parent().unwrap_or(kept))?;
            crate::files::remove(&to)?;
            fs::rename(from, to)?;
        }
    }
    Ok(())
}

/// Moves what is in one folder to the same places in another, and leaves whatever would replace a file.
fn move_into(from: &Path, to: &Path) -> std::io::Result<()> {
    for entry in from.read_dir().into_iter().flatten() {
        let entry = entry?;
        let place = to.join(entry.file_name());
        match place.symlink_metadata() {
            Err(_) => fs::rename(entry.path(), place)?,
            Ok(found) if found.is_dir() && entry.file_type()?.is_dir() => move_into(&entry.path(), &place)?,
            Ok(_) => {}
        }
    }
    let _ = fs::remove_dir(from);
    Ok(())
}
