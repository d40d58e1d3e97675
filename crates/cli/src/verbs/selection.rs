//! Names several tasks at once: by id or name, by batch, or by state.

use coppice_api::calls::GetOverview;
use coppice_api::{Error, ErrorCode, Result, Task};
use coppice_core::State;
use coppice_core::task::Action;

use crate::App;

#[derive(clap::Args)]
pub struct Selection {
    /// Tasks or batches
    pub ids: Vec<String>,
    #[command(flatten)]
    states: States,
}

/// With a batch, these choose among its tasks.
#[derive(clap::Args)]
#[command(next_help_heading = "Tasks by state")]
struct States {
    #[arg(long)]
    interviewing: bool,
    #[arg(long)]
    queued: bool,
    #[arg(long)]
    running: bool,
    #[arg(long)]
    review: bool,
    #[arg(long)]
    landed: bool,
    #[arg(long)]
    done: bool,
    #[arg(long)]
    failed: bool,
    #[arg(long)]
    stopped: bool,
    #[arg(long)]
    closed: bool,
}

impl Selection {
    fn states(&self) -> Vec<State> {
        let States { interviewing, queued, running, review, landed, done, failed, stopped, closed } =
            self.states;
        let all = [
            (interviewing, State::Interviewing),
            (queued, State::Queued),
            (running, State::Running),
            (review, State::Review),
            (landed, State::Landed),
            (done, State::Done),
            (failed, State::Failed),
            (stopped, State::Stopped),
            (closed, State::Closed),
        ];
        all.into_iter().filter_map(|(is_chosen, state)| is_chosen.then_some(state)).collect()
    }

    pub fn has_states(&self) -> bool {
        !self.states().is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty() && !self.has_states()
    }

    /// Whether it can only mean one task.
    pub fn is_one(&self) -> bool {
        !self.has_states() && matches!(&self.ids[..], [id] if !is_batch(id))
    }

    /// The tasks that are named, and those of the batches and states to which `action` applies.
    pub async fn allowing(&self, app: &App, action: Action) -> Result<Vec<String>> {
        self.those(app, |task| task.actions.contains(&action)).await
    }

    pub async fn those(&self, app: &App, applies: impl Fn(&Task) -> bool) -> Result<Vec<String>> {
        if self.is_empty() {
            return Err(Error::invalid(
                "No task was named",
                "Give tasks, a batch, or a state such as --failed.",
            ));
        }
        let states = self.states();
        if states.is_empty() && !self.ids.iter().any(|id| is_batch(id)) {
            return Ok(self.ids.clone());
        }
        let overview = app.client.call_again(GetOverview::default()).await?;
        let (batches, mut chosen): (Vec<_>, Vec<_>) =
            self.ids.iter().cloned().partition(|id| overview.batches.iter().any(|batch| batch.id.0 == *id));
        // A mistyped batch must not widen the choice to the whole project.
        if let Some(other) = chosen.first().filter(|_| !states.is_empty()) {
            let message = format!(
                "`{other}` is not a batch of this project, and a state chooses among a batch's tasks"
            );
            return Err(Error::new(ErrorCode::NotFound, message, "`coppice list` shows the batches."));
        }
        let is_member = |task: &Task| match batches.is_empty() {
            true => !states.is_empty(),
            false => task.batch.as_ref().is_some_and(|batch| batches.contains(&batch.0)),
        };
        let is_chosen = |task: &&Task| {
            is_member(task) && (states.is_empty() || states.contains(&task.state)) && applies(task)
        };
        chosen.extend(overview.tasks.iter().filter(is_chosen).map(|task| task.id.0.clone()));
        if chosen.is_empty() {
            app.out.say("There is no such task to which that applies.");
        }
        Ok(chosen)
    }
}

fn is_batch(name: &str) -> bool {
    name.starts_with("batch-")
}
