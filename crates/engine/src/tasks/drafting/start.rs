//! Which branch new tasks start from and land on.

use coppice_api::Behind;
use coppice_core::{Error, ErrorCode, Result};

use crate::store::ProjectRow;
use crate::tasks::caller::Context;

pub struct Start {
    pub target: String,
    pub tip: String,
    pub branches: Vec<String>,
}

impl Start {
    pub async fn behind(&self, cx: &Context, project: &ProjectRow) -> Result<Option<Behind>> {
        let repo = project.repo();
        let target = self.target.clone();
        let behind = cx.git(move || repo.behind(&target)).await?;
        Ok(behind.map(|coppice_git::Behind { upstream, commits }| Behind { upstream, commits }))
    }

    pub async fn find(cx: &Context, project: &ProjectRow, wanted: Option<String>) -> Result<Self> {
        let wanted = cx.caller.as_ref().map(|task| task.workspace.target.clone()).or(wanted);
        let repo = project.repo();
        let folder = cx.folder().unwrap_or(project.repo().root);
        let asked = wanted.clone();
        let data = cx.home.data().canonicalize().unwrap_or_default();
        let look = move || {
            // Inside a task's worktree, the branch that is checked out is not one to land on.
            let in_task =
                folder.canonicalize().is_ok_and(|folder| folder.starts_with(data.join("worktrees")));
            let target = asked.map_or_else(
                || repo.natural_target(if in_task { &repo.root } else { &folder }),
                |name| Ok(Some(name)),
            )?;
            let tip = target.as_ref().map(|target| repo.tip(target)).transpose()?.flatten();
            Ok((target.zip(tip), repo.branches()?))
        };
        match (cx.git(look).await?, wanted) {
            ((Some((target, tip)), branches), _) => Ok(Self { target, tip, branches }),
            ((_, branches), Some(wanted)) if !branches.is_empty() => Err(Error::new(
                ErrorCode::NotFound,
                format!("There is no branch `{wanted}`"),
                "Name a local branch to start from and land on.",
            )),
            _ => Err(Error::new(
                ErrorCode::NoCommits,
                format!("The repository {} has no commits yet", project.path),
                "Make a first commit on a branch; every task starts from one.",
            )),
        }
    }
}
