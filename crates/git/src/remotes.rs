//! Pushes a submission for a pull request, and fetches what happened to it. None of the user's refs moves.

use crate::run::git;
use crate::{Repo, Result};

#[derive(Debug, Clone)]
pub struct Remote {
    pub name: String,
    /// As it is written in the settings.
    pub address: String,
}

fn fetched_ref(branch: &str) -> String {
    format!("refs/coppice/fetched/{branch}")
}

impl Repo {
    pub fn remotes(&self) -> Result<Vec<Remote>> {
        let listed = git(&self.root, &["config", "-z", "--get-regexp", r"^remote\..*\.url$"]).optional()?;
        let remote = |entry: &str| {
            let (name, address) = entry.strip_prefix("remote.")?.split_once(".url\n")?;
            Some(Remote { name: name.into(), address: address.into() })
        };
        Ok(listed.unwrap_or_default().split('\0').filter_map(remote).collect())
    }

    /// The commit of a branch at `address`, which is fetched if it is not here yet.
    fn fetch(&self, address: &str, branch: &str) -> Result<Option<String>> {
        let name = format!("refs/heads/{branch}");
        let listed = git(&self.root, &["ls-remote", "--", address, &name]).text()?;
        let theirs = listed.lines().find_map(|line| line.strip_suffix(&format!("\t{name}")));
        if let Some(theirs) = theirs
            && !git(&self.root, &["cat-file", "-e", theirs]).succeeds()?
        {
            let fetch = [
                "fetch",
                "--quiet",
                "--no-tags",
                "--no-write-fetch-head",
                "--no-recurse-submodules",
                "--refmap=",
            ];
            git(&self.root, &fetch).args(["--", address, &name]).run()?;
        }
        Ok(theirs.map(str::to_owned))
    }

    /// What a push to this branch of `remote` would meet.
    pub fn pushed_tip(&self, remote: &str, branch: &str) -> Result<Option<String>> {
        let address = git(&self.root, &["remote", "get-url", "--push", "--", remote]).optional()?;
        self.fetch(address.as_deref().unwrap_or(remote), branch)
    }

    /// Fetches a target, for [`Self::newest_tip`].
    pub fn fetch_target(&self, remote: &str, branch: &str) -> Result<Option<String>> {
        let tip = self.fetch(remote, branch)?;
        tip.iter().try_for_each(|tip| self.pin(&fetched_ref(branch), tip))?;
        Ok(tip)
    }

    /// The branch as it was last fetched, unless the user's own has all of that.
    pub fn newest_tip(&self, branch: &str) -> Result<Option<String>> {
        Ok(match (self.tip(branch)?, self.resolve(&fetched_ref(branch))?) {
            (Some(own), Some(fetched)) if !self.contains(&own, &fetched)? => Some(fetched),
            (own, _) => own,
        })
    }

    /// Refuses unless `base` is on the `branch` of `remote`, or on that branch's upstream, as with a fork.
    /// Pushing what builds on it would publish it too.
    pub fn check_pushed(&self, remote: &str, branch: &str, base: &str) -> Result<()> {
        let name = format!("refs/heads/{branch}");
        let theirs = self.pushed_tip(remote, branch)?;
        let upstream = git(&self.root, &["for-each-ref", "--format=%(upstream)", &name]).text()?;
        let upstream = Some(upstream.as_str()).filter(|name| name.starts_with("refs/remotes/"));
        let fetched = self.resolve(&fetched_ref(branch))?;
        let published =
            theirs.iter().chain(&fetched).map(String::as_str).chain(upstream).map(|tip| format!("^{tip}"));
        let count = git(&self.root, &["rev-list", "--count", "--ignore-missing", base]).args(published);
        match count.text()?.parse().unwrap_or(usize::MAX) {
            0 => Ok(()),
            commits => {
                Err(crate::Error::Unpublished { remote: remote.into(), branch: branch.into(), commits })
            }
        }
    }

    /// Sets a branch of `remote` to `commit`, if that loses nothing there.
    pub fn push(&self, remote: &str, commit: &str, branch: &str) -> Result<()> {
        let push =
            ["push", "--quiet", "--no-follow-tags", "--", remote, &format!("{commit}:refs/heads/{branch}")];
        git(&self.root, &push).run()
    }
}
