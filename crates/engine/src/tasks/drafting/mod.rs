//! Turns requested tasks into rows. Everything that can be refused is refused here, before
//! anything is stored.

mod backlog_files;
mod gate;
pub mod import;
mod links;
mod origin;
mod place;
mod plan_files;
mod redo;
pub mod rejoining;
mod sandbox;
pub mod script;
pub mod shape;
mod single;
mod start;
mod store;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use coppice_api::ProjectSettings;
use coppice_api::calls::TaskSpec;
use coppice_core::gate::Gate;
use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, ErrorCode, Mode, Purpose, Result, Role, TaskId, limits, names, text};
pub use links::{known_tasks, with_other_projects};
pub use redo::redo;
pub use single::create_one;
use sqlx::types::Json;
pub use start::Start;

use self::sandbox::Placement;
use crate::agents::{Agent, EXPLORE, Guard};
use crate::config::Config;
use crate::environment::Environment;
use crate::project::library::Library;
use crate::project::{Layers, refresh};
use crate::sandbox::Program;
use crate::store::*;
use crate::support::random_id;
use crate::tasks::caller::{Context, forbidden, wrong_state};
use crate::tasks::leases::Lease;

pub struct Draft {
    pub row: TaskRow,
    pub prompt: String,
    /// The plan that its prompt was made from.
    pub plan: Option<PlanRow>,
    /// Names of other tasks, until they are resolved.
    pub after: Vec<String>,
    pub inputs: Vec<String>,
    pub from: Option<String>,
    /// Its work is done already, so it goes straight to its check.
    pub is_finished: bool,
}

pub struct Drafter<'a> {
    pub cx: &'a Context,
    pub project: ProjectRow,
    pub start: Start,
    pub library: Library,
    /// The tasks will be under a dollar budget.
    pub is_budgeted: bool,
    /// What this machine lacks is a warning, since nothing is to start.
    pub is_dry: bool,
    /// Whoever wrote the gates may run commands.
    pub may_command: bool,
    pub warnings: Vec<String>,
    /// The top of the user's checkout that the request came from.
    pub checkout: PathBuf,
    place: Place,
    environment: Arc<Environment>,
    environment_id: Option<String>,
    /// For an environment that is new.
    lease: Option<Lease>,
    config: Config,
    pub settings: ProjectSettings,
    // Each is looked into once, however many tasks use it.
    vetted: HashSet<(String, bool)>,
    types: HashMap<String, String>,
    sandboxes: HashMap<String, Sandbox>,
    ready: Vec<Sandbox>,
    /// What each cluster that was asked for is called in full.
    clusters: HashMap<sandbox::ClusterName, sandbox::ClusterName>,
}

impl<'a> Drafter<'a> {
    pub async fn new(cx: &'a Context, target: Option<String>, check: Option<String>) -> Result<Self> {
        if check.is_some() {
            cx.require_human("set a check command")?;
        }
        if let Some(caller) = cx.caller.as_ref().filter(|caller| caller.state().ends_agent()) {
            return Err(wrong_state(caller, "start tasks under", "Nothing more is expected of you."));
        }
        let config = cx.fresh_config()?;
        let project = cx.project().await?;
        let start = Start::find(cx, &project, target).await?;
        let checkout = cx.checkout(&project).await?;
        let (place, environment_id) = match &cx.caller {
            Some(caller) => (caller.place.0.clone(), caller.environment.clone()),
            None => {
                let top = Some(checkout.display().to_string());
                (
                    Place {
                        checkout: top,
                        folder: None,
                        checks_in_folder: check.is_some(),
                        has_projects_check: check.is_none(),
                    },
                    Some(random_id(16)),
                )
            }
        };
        let settings = match &cx.caller {
            Some(caller) => refresh::settings_at(cx, &project, caller, &start.tip).await,
            None => Layers::read(cx, &config, &project, &start.tip).await?.resolve(check)?,
        };
        // An agent that needs no permission to run a command gains nothing by having Coppice run one.
        let own = cx.caller.as_ref().and_then(|task| Agent::named(&task.agent, &config, &cx.program).ok());
        let environment = Arc::new(cx.environment(Some(&project)).await?);
        let guard = own.map(|own| own.within(&environment).guard(&checkout)).transpose()?;
        let may_command =
            guard.map_or_else(|| cx.is_human(), |guard| guard.is_none_or(|guard| guard == Guard::Open));
        Ok(Self {
            library: Library::new(cx, &project, &start.tip),
            environment,
            lease: environment_id
                .as_ref()
                .filter(|_| cx.caller.is_none())
                .map(|id| Lease::take(&cx.engine, id)),
            environment_id,
            checkout,
            place,
            is_budgeted: false,
            is_dry: false,
            warnings: Vec::new(),
            vetted: HashSet::new(),
            types: HashMap::new(),
            sandboxes: HashMap::new(),
            ready: Vec::new(),
            clusters: HashMap::new(),
            cx,
            project,
            config,
            start,
            settings,
            may_command,
        })
    }

    pub async fn draft(&mut self, spec: TaskSpec) -> Result<Draft> {
        let placement = self.place(spec.sandbox.as_deref(), None, Sandbox::default()).await?;
        Box::pin(self.draft_in(spec, placement)).await
    }

    async fn draft_in(&mut self, mut spec: TaskSpec, placement: Placement) -> Result<Draft> {
        check(&spec)?;
        let caller = self.cx.caller.as_ref();
        let role = spec.role.unwrap_or_default();
        let owners = caller.map(owners_below).unwrap_or_default();
        if role == Role::Coordinator && owners.len() >= limits::COORDINATOR_DEPTH {
            let message = "Coordinators may be nested only two deep";
            return Err(Error::new(ErrorCode::LimitExceeded, message, "Start workers instead."));
        }
        let claims = spec.needs_human
            || !spec.resources.is_empty()
            || spec.writes.as_ref().is_some_and(|paths| !paths.is_empty());
        if role == Role::Coordinator && claims {
            let message = "A coordinator cannot have `writes`, `resources` or `needs_human`: its children might wait on it for ever";
            return Err(Error::invalid(message, "Give those to its children."));
        }
        let original = match &spec.fork {
            Some(reference) => Some(self.cx.find(reference).await?),
            None => None,
        };
        let is_explorer = spec.agent.as_deref() == Some(EXPLORE);
        let like = original.as_ref().or(caller);
        let name = spec.agent.take().filter(|_| !is_explorer || self.config.agents.contains_key(EXPLORE));
        let name = name
            .or(like.map(|task| task.agent.clone()))
            .or(self.settings.agent.clone())
            .unwrap_or_else(|| self.config.default_agent.clone());
        let agent = self.agent(&name, &placement).await?;
        let like = like.filter(|task| task.agent == name);
        if let Some(second) =
            self.settings.second_opinion.clone().filter(|_| role == Role::Worker && !is_explorer)
        {
            let named =
                |error: Error| Error { message: format!("`second_opinion`: {}", error.message), ..error };
            self.agent(&second, &placement).await.map_err(named)?;
        }
        if spec.model.is_some() && !agent.takes_model() {
            let message = format!("The agent {name} has no way to be given a model");
            let hint = "Leave the model out, or put {model} in its command.";
            return Err(Error::new(ErrorCode::Unsupported, message, hint));
        }
        let title = spec.title.take().filter(|title| !title.trim().is_empty());
        let title =
            title.map_or_else(|| text::one_line(&spec.prompt, 60), |title| text::one_line(&title, 200));
        self.apply(&placement, &agent, &mut spec).await?;
        let is_metered = self.is_budgeted || placement.settings.max_budget.is_some();
        let usual = if is_explorer || is_metered { agent.unattended_mode() } else { agent.mode };
        let mode = agent.mode_for(spec.mode.or(original.as_ref().map(|task| task.mode)).unwrap_or(usual));
        if is_metered {
            check_measurable(&agent, mode, role)?;
        }
        let gate = match spec.gate {
            Some(gate) => Some(self.gate(gate, &name, &placement).await?),
            None => None,
        };
        spec.prompt += &gate.as_ref().map(Gate::notice).unwrap_or_default();
        let id = TaskId(random_id(7));
        let is_confined = placement.settings.engine.is_some();
        let composition = Composition {
            writes: if is_explorer { Some(Vec::new()) } else { spec.writes },
            needs_human: spec.needs_human,
            resources: spec
                .resources
                .iter()
                .map(|name| name.to_lowercase())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            sandbox: Some(placement.settings).filter(|settings| *settings != Sandbox::default()),
            sandbox_name: placement.name,
            attempts: spec.attempts,
            gate,
            ..Composition::default()
        };
        let row = TaskRow {
            project: self.project.id.clone(),
            parent: caller.map(|task| task.id.clone()),
            owners: Json(owners),
            token: random_id(40),
            composition: Json(composition),
            agent: name,
            model: spec.model.or(like.and_then(|task| task.model.clone())).or(agent.model.clone()),
            environment: self.environment_id.clone(),
            place: Json(Place {
                has_projects_check: self.place.has_projects_check,
                ..original.as_ref().map_or(&self.place, |task| &task.place.0).clone()
            }),
            search_path: self.search_path().map(str::to_owned),
            settings: Json(self.settings.clone()),
            timeout_s: spec.timeout_s,
            workspace: WorkspaceRow {
                target: original
                    .as_ref()
                    .map_or(self.start.target.clone(), |task| task.workspace.target.clone()),
                fork: Json(match &original {
                    Some(original) => Some(Box::pin(self.fork(original, &agent, is_confined)).await?),
                    None => None,
                }),
                ..WorkspaceRow::default()
            },
            created_at: now(),
            id,
            title,
            role,
            mode,
            ..TaskRow::default()
        };
        Ok(Draft {
            row,
            prompt: spec.prompt,
            plan: None,
            after: spec.after,
            inputs: spec.inputs,
            from: spec.from,
            is_finished: false,
        })
    }

    /// Has the task ask its questions before it builds, if it is one that starts from the target and goes to review.
    pub fn add_interview(&self, draft: &mut Draft) -> Result<()> {
        let row = &mut draft.row;
        let is_plain = row.role == Role::Worker
            && row.composition.purpose == Purpose::Work
            && !row.composition.is_read_only();
        if is_plain && draft.from.is_none() && draft.inputs.is_empty() && row.workspace.fork.is_none() {
            row.composition.interview = Some(Interview { build_mode: row.mode });
            row.mode = Agent::named(&row.agent, &self.config, &self.cx.program)?
                .driver()
                .map_or(row.mode, |_| Mode::Print);
        }
        Ok(())
    }

    /// Refuses an agent that the caller could not have started the task with.
    pub async fn vet_agent(&mut self, name: &str, task: &TaskRow) -> Result<()> {
        let placement =
            Placement { name: None, settings: task.composition.sandbox.clone().unwrap_or_default() };
        self.agent(name, &placement).await.map(drop)
    }

    fn search_path(&self) -> Option<&str> {
        self.environment.get("PATH")
    }

    /// Stores the environment that the drafts name. Call it before they are stored.
    pub fn keep_environment(&self) -> Result<()> {
        self.lease.as_ref().map_or(Ok(()), |lease| lease.write(&self.environment))
    }

    async fn agent(&mut self, name: &str, placement: &Placement) -> Result<Agent> {
        let agent = Agent::named(name, &self.config, &self.cx.program)?.within(&self.environment);
        if !self.vetted.insert((name.into(), placement.settings.engine.is_some())) {
            return Ok(agent);
        }
        let root = self.project.repo().root;
        let found = match placement.settings.engine {
            Some(_) => Program::find(self.cx, &agent, &placement.settings, &root).await.map(drop),
            None => agent.ready(&[&root]).await.map(|located| {
                // A `PATH` that lacks the agent lacks the check's tools too.
                if located.is_from_profile {
                    let path =
                        Arc::make_mut(&mut self.environment).variables.entry("PATH".into()).or_default();
                    *path = format!("{path}:{}", located.search_path);
                }
            }),
        };
        self.needs(found)?;
        let parent = self
            .cx
            .caller
            .as_ref()
            .and_then(|task| Agent::named(&task.agent, &self.config, &self.cx.program).ok());
        if let Some(parent) = parent {
            let own = agent.guard(&self.checkout)?;
            let allowed = parent.within(&self.environment).guard(&self.checkout)?;
            if let Some((own, _)) = own.zip(allowed).filter(|(own, allowed)| own > allowed) {
                let power =
                    if own == Guard::Asks { "changes files" } else { "runs without permission prompts" };
                let hint = "Choose another agent, or ask the human to give it rules as strict as yours.";
                return Err(forbidden(format!("The agent {name} {power}, and you do not"), hint));
            }
        }
        Ok(agent)
    }

    /// For something that this machine must have.
    pub fn needs(&mut self, found: Result<()>) -> Result<()> {
        match found {
            Err(error) if self.is_dry => self.warn(format!("It cannot start here. {}", error.sentence())),
            found => found?,
        }
        Ok(())
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Runs `look` on the library, which reads files and runs git.
    pub async fn consult<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Library) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let library = self.library.clone();
        self.cx.blocking(move || look(&library)).await?
    }
}

fn check(spec: &TaskSpec) -> Result<()> {
    limits::check_attempts(spec.attempts)?;
    limits::check_batch(
        spec.inputs.len().max(spec.after.len()).max(spec.writes.as_ref().map_or(0, Vec::len)),
    )?;
    let rules = [
        (spec.prompt.trim().is_empty(), "The prompt is empty", "Say what the agent should do."),
        (
            spec.timeout_s == Some(0),
            "A timeout of 0 would stop the agent at once",
            "Leave it out, or give 1 second or more.",
        ),
        (
            spec.from.is_some() && spec.fork.is_some(),
            "A task has both `from` and `fork`",
            "Give one of them.",
        ),
        (
            !spec.resources.iter().all(|name| names::is_plain(name)),
            "One of `resources` is not a pool's name",
            "Use letters, digits and hyphens.",
        ),
    ];
    rules
        .into_iter()
        .find(|(is_broken, ..)| *is_broken)
        .map_or(Ok(()), |(_, message, hint)| Err(Error::invalid(message, hint)))
}

/// A budget that cannot be kept is refused, since it would only seem to protect.
pub fn check_measurable(agent: &Agent, mode: Mode, role: Role) -> Result<()> {
    let why = match role {
        Role::Coordinator => "a coordinator's children spend outside it".to_owned(),
        _ if agent.reports_cost(mode) => return Ok(()),
        _ => format!("the agent {} reports no cost in {mode} mode", agent.name),
    };
    Err(Error::new(
        ErrorCode::Unsupported,
        format!("The dollar budget cannot be measured: {why}"),
        "Use claude or opencode in print mode, a custom agent with `reports_cost = true`, or a deadline instead.",
    ))
}

/// The coordinators whose limits the children of `coordinator` count against.
pub fn owners_below(coordinator: &TaskRow) -> Vec<TaskId> {
    [std::slice::from_ref(&coordinator.id), &coordinator.owners[..]].concat()
}
