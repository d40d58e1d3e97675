//! Tasks that start from work that exists: an adopted branch, or a fork of another task.

use coppice_api::Usage;
use coppice_api::calls::TaskSpec;
use coppice_core::{Error, ErrorCode, Result};

use super::{Draft, Drafter};
use crate::agents::Agent;
use crate::runner::transcript;
use crate::store::{Checkout, Fork, TaskRow};
use crate::tasks::caller::wrong_state;

impl Drafter<'_> {
    /// A task on a branch that exists already. With no prompt it needs no agent until it is sent back.
    pub async fn adopt(&mut self, mut spec: TaskSpec, branch: String) -> Result<Draft> {
        self.cx.require_human("adopt a branch")?;
        if branch == self.start.target || !self.start.branches.contains(&branch) || spec.fork.is_some() {
            let message =
                format!("`{branch}` is not a branch that can be adopted onto {}", self.start.target);
            return Err(Error::invalid(
                message,
                "Name a local branch other than the target, and do not fork.",
            ));
        }
        let repo = self.project.repo();
        let name = branch.clone();
        let tip = self.start.tip.clone();
        let look = move || {
            Ok((repo.checkout_of(&name)?, repo.merge_base(&tip, &repo.tip(&name)?.unwrap_or_default())?))
        };
        let base = match self.cx.git(look).await? {
            (None, Some(base)) => base,
            (Some(checkout), _) => {
                return Err(Error::invalid(
                    format!("{branch} is checked out in {}", checkout.path.display()),
                    "Switch that checkout to another branch first.",
                ));
            }
            _ => {
                return Err(Error::invalid(
                    format!("{branch} shares no history with {}", self.start.target),
                    "Choose another target.",
                ));
            }
        };
        let is_finished = spec.prompt.trim().is_empty();
        if is_finished {
            let name = spec.agent.get_or_insert_with(|| {
                self.settings.agent.clone().unwrap_or(self.config.default_agent.clone())
            });
            self.vetted.insert((name.clone(), false));
            spec.prompt = format!("The work on the branch {branch} was done before you came to it.");
        }
        let mut draft = self.draft(spec).await?;
        draft.row.workspace.branch = branch;
        draft.row.workspace.base = Some(base);
        draft.is_finished = is_finished;
        Ok(draft)
    }

    /// Keeps the forks' files from git's garbage collection. Call it once nothing can refuse the request, just
    /// before the commit, so that a refused one leaves no ref behind.
    pub async fn pin_forks(&self, drafts: &[Draft]) -> Result<()> {
        for Draft { row, .. } in drafts {
            let Some(fork) = row.workspace.fork.0.clone() else { continue };
            let repo = self.project.repo();
            let name = format!("refs/coppice/{}/fork", row.id);
            self.cx.git(move || repo.pin(&name, &fork.files)).await?;
        }
        Ok(())
    }

    pub(super) async fn fork(&self, original: &TaskRow, agent: &Agent, is_confined: bool) -> Result<Fork> {
        let refuse = |why: &str| {
            Error::new(
                ErrorCode::Unsupported,
                format!("{} cannot be forked: {why}", original.name),
                "Start a new task instead.",
            )
        };
        if agent.name != original.agent {
            return Err(refuse("a fork must use the same agent"));
        }
        if !is_confined && original.composition.confinement().is_some() {
            return Err(refuse("what it wrote in a sandbox would run on the host"));
        } else if agent.driver().is_some() && (is_confined || original.composition.confinement().is_some()) {
            return Err(refuse("a conversation cannot be copied into a sandbox, or out of one"));
        }
        if let Some(why) = agent.driver().and_then(|cli| cli.about().cannot_fork) {
            return Err(refuse(&format!("its agent is {}, and {why}", agent.label())));
        }
        let reading = transcript::read(self.cx, original).await?;
        let mut original = original.clone();
        let mut usage = reading.digest.as_ref().map(|digest| digest.usage).unwrap_or_default();
        let inherited = original.workspace.fork.0.as_ref().map(|fork| fork.usage).unwrap_or_default();
        usage.cost_usd = [original.usage.conversation, inherited].into_iter().sum::<Usage>().cost_usd;
        reading.apply(&mut original);
        if original.workspace.checkout != Checkout::Ready
            || (agent.driver().is_some() && original.session.is_none())
        {
            return Err(wrong_state(
                &original,
                "fork",
                "It needs a worktree and a conversation. Wait for its first turn, or restore it.",
            ));
        }
        let worktree = original.tree();
        let snapshot = move || Ok((worktree.head()?, worktree.snapshot()?));
        let (head, files) = self.cx.git_for(&original, snapshot).await?;
        Ok(Fork { head, files, usage, session: original.session, transcript: original.transcript })
    }
}
