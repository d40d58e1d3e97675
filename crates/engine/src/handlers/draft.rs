//! Turns requested tasks into rows. Everything that can be refused is refused here, before
//! anything is stored.

use std::collections::HashMap;
use std::path::Path;

use coppice_api::calls::TaskSpec;
use coppice_api::{ProjectSettings, Usage};
use coppice_core::{Error, ErrorCode, Result, Role, TaskId, limits, text};
use sqlx::types::Json;

use super::plans::Found;
use super::start::Start;
use crate::agents::Agent;
use crate::config::Config;
use crate::context::{Context, forbidden, wrong_state};
use crate::engine::random_id;
use crate::project::Layers;
use crate::run::transcript;
use crate::store::*;

pub struct Draft {
    pub row: TaskRow,
    pub prompt: String,
    /// Names of the tasks that it comes after.
    pub after: Vec<String>,
}

pub struct Drafter<'a> {
    pub cx: &'a Context,
    pub project: ProjectRow,
    config: Config,
    pub start: Start,
    settings: ProjectSettings,
    /// Each agent is looked for once, however many tasks use it.
    agents: HashMap<String, Agent>,
}

impl<'a> Drafter<'a> {
    pub async fn new(cx: &'a Context, target: Option<String>, check: Option<String>) -> Result<Self> {
        cx.refuse_workers("start tasks")?;
        if check.is_some() {
            cx.require_human("set a check command")?;
        }
        if let Some(caller) = cx.caller.as_ref().filter(|caller| caller.state.ends_agent()) {
            return Err(wrong_state(caller, "start tasks under", "Nothing more is expected of you."));
        }
        let (config, project) = (cx.fresh_config()?, cx.project().await?);
        let start = Start::find(cx, &project, target).await?;
        let settings = match &cx.caller {
            Some(caller) => caller.settings.0.clone(),
            None => Layers::read(cx, &config, &project, &start.tip).await?.resolve(check)?,
        };
        Ok(Self { cx, project, config, start, settings, agents: HashMap::new() })
    }

    pub async fn draft(&mut self, spec: TaskSpec, plan: Option<&Found>) -> Result<Draft> {
        if plan.is_none() {
            limits::check_prompt("The prompt", spec.prompt.len())?;
        }
        if spec.prompt.trim().is_empty() {
            return Err(Error::invalid("The prompt is empty", "Say what the agent should do."));
        }
        if spec.timeout_s == Some(0) {
            return Err(Error::invalid(
                "A timeout of 0 would stop the agent at once",
                "Leave it out, or give 1 second or more.",
            ));
        }
        let caller = self.cx.caller.as_ref();
        let (role, owners) = (spec.role.unwrap_or_default(), caller.map(owners_below).unwrap_or_default());
        if role == Role::Coordinator && owners.len() >= limits::COORDINATOR_DEPTH {
            return Err(Error::new(
                ErrorCode::LimitExceeded,
                "Coordinators may be nested only two deep",
                "Start workers instead.",
            ));
        }
        let original = match &spec.fork {
            Some(reference) => Some(self.cx.find(reference).await?),
            None => None,
        };
        let like = original.as_ref().or(caller);
        let name = spec
            .agent
            .or(like.map(|task| task.agent.clone()))
            .unwrap_or_else(|| self.config.default_agent.clone());
        let agent = self.agent(&name).await?;
        let like = like.filter(|task| task.agent == name);
        if spec.model.is_some()
            && agent.cli.is_none()
            && !agent.argv.iter().any(|argument| argument.contains("{model}"))
        {
            let message = format!("The agent {name} has no way to be given a model");
            return Err(Error::new(
                ErrorCode::Unsupported,
                message,
                "Leave the model out, or put {model} in its command.",
            ));
        }
        let title = spec.title.filter(|title| !title.trim().is_empty());
        let id = TaskId(random_id(7));
        let row = TaskRow {
            project: self.project.id.clone(),
            title: title
                .map_or_else(|| text::one_line(&spec.prompt, 60), |title| text::one_line(&title, 200)),
            role,
            parent: caller.map(|task| task.id.clone()),
            owners: Json(owners),
            plan: plan.map(|found| found.path.clone()),
            plan_hash: plan.map(|found| found.hash.clone()),
            token: random_id(40),
            agent: name,
            model: spec.model.or(like.and_then(|task| task.model.clone())).or(agent.model.clone()),
            mode: spec.mode.or(original.as_ref().map(|task| task.mode)).unwrap_or(agent.mode),
            search_path: caller.map_or(self.cx.origin.search_path.clone(), |task| task.search_path.clone()),
            settings: Json(self.settings.clone()),
            timeout_s: spec.timeout_s,
            target: original.as_ref().map_or(self.start.target.clone(), |task| task.target.clone()),
            fork: Json(match &original {
                Some(original) => Some(self.fork(original, &agent, &id).await?),
                None => None,
            }),
            state_since: now(),
            created_at: now(),
            id,
            ..TaskRow::default()
        };
        Ok(Draft { row, prompt: spec.prompt, after: spec.after })
    }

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
        let (repo, name, tip) = (self.project.repo(), branch.clone(), self.start.tip.clone());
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
            let name = spec.agent.get_or_insert_with(|| self.config.default_agent.clone());
            self.agents.insert(name.clone(), Agent::named(name, &self.config, &self.cx.program)?);
            spec.prompt = format!("The work on the branch {branch} was done before you came to it.");
        }
        let mut draft = self.draft(spec, None).await?;
        (draft.row.branch, draft.row.base) = (branch, Some(base));
        if is_finished {
            draft.row.finish(None);
        }
        Ok(draft)
    }

    async fn agent(&mut self, name: &str) -> Result<Agent> {
        if let Some(agent) = self.agents.get(name) {
            return Ok(agent.clone());
        }
        let agent = Agent::named(name, &self.config, &self.cx.program)?;
        let caller = self.cx.caller.as_ref();
        let search_path = caller.map_or(&self.cx.origin.search_path, |task| &task.search_path);
        agent.ready(search_path.as_deref(), &[Path::new(&self.project.path)]).await?;
        let parent = caller.and_then(|task| Agent::named(&task.agent, &self.config, &self.cx.program).ok());
        if agent.is_unguarded() && parent.is_some_and(|parent| parent.cli.is_some() && !parent.is_unguarded())
        {
            return Err(forbidden(
                format!("The agent {name} runs without permission prompts, and you do not"),
                "Choose another agent.",
            ));
        }
        self.agents.insert(name.into(), agent.clone());
        Ok(agent)
    }

    async fn fork(&self, original: &TaskRow, agent: &Agent, id: &TaskId) -> Result<Fork> {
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
        if let Some(why) = agent.cli.and_then(|cli| cli.about().cannot_fork) {
            return Err(refuse(&format!("its agent is {}, and {why}", agent.label())));
        }
        let (mut original, reading) = (original.clone(), transcript::read(self.cx, original).await?);
        let mut usage = reading.digest.as_ref().map(|digest| digest.usage).unwrap_or_default();
        let inherited = original.fork.0.as_ref().map(|fork| fork.usage).unwrap_or_default();
        usage.cost_usd = [original.usage.conversation, inherited].into_iter().sum::<Usage>().cost_usd;
        reading.apply(&mut original);
        if original.checkout != Checkout::Ready || (agent.cli.is_some() && original.session.is_none()) {
            return Err(wrong_state(
                &original,
                "fork",
                "It needs a worktree and a conversation. Wait for its first turn, or restore it.",
            ));
        }
        let (repo, worktree, pin) = (self.project.repo(), original.tree(), format!("refs/coppice/{id}/fork"));
        let snapshot = move || {
            let files = worktree.snapshot()?;
            repo.pin(&pin, &files)?;
            Ok((worktree.head()?, files))
        };
        let (head, files) = self.cx.git(snapshot).await?;
        Ok(Fork { head, files, usage, session: original.session, transcript: original.transcript })
    }
}

/// The coordinators whose limits the children of `coordinator` count against.
pub fn owners_below(coordinator: &TaskRow) -> Vec<TaskId> {
    [std::slice::from_ref(&coordinator.id), &coordinator.owners[..]].concat()
}
