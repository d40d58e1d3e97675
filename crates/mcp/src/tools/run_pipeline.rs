use coppice_api::calls::{self, ResumePipeline};
use coppice_api::{Error, Result, RunProgress};
use coppice_core::BatchId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Session, Tool};
use crate::refs::Opaque;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunPipeline {
    /// A name from `catalog`, or a file in the repository.
    pipeline: Option<String>,
    /// Or {steps: [{id, prompt, gate, on_fail, next, retry_if, max_retries}]}.
    #[schemars(with = "Option<Opaque>")]
    definition: Option<serde_json::Value>,
    /// Fills {input} in its prompts.
    input: Option<String>,
    agent: Option<String>,
    budget_usd: Option<f64>,
    deadline_s: Option<u32>,
    #[serde(default)]
    dry_run: bool,
    /// Instead, go on with this run's batch.
    resume: Option<String>,
    /// The step to resume from.
    from: Option<String>,
    key: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Begun {
    batch: Option<BatchId>,
    steps: usize,
    #[schemars(with = "Option<Opaque>")]
    progress: Option<RunProgress>,
    warnings: Vec<String>,
}

impl Tool for RunPipeline {
    const NAME: &'static str = "run_pipeline";
    const DESCRIPTION: &'static str = "Start, validate or resume a pipeline: steps that run one at a time in one worktree, with \
        bounded loops. Returns at once; `wait` for its batch.";
    const EFFECT: Effect = Effect::Acts;
    const MOVES_AGENTS: bool = true;
    type Output = Begun;

    async fn call(self, session: &Session) -> Result<Begun> {
        let Self { pipeline, definition, input, agent, budget_usd, deadline_s, dry_run, resume, from, key } =
            self;
        let run = match resume {
            Some(run) if !dry_run => {
                session.client.call(ResumePipeline { run, from, budget_usd, deadline_s }).await?
            }
            None if from.is_none() => {
                let key = super::repeatable(key);
                let request = calls::RunPipeline {
                    pipeline,
                    definition,
                    input,
                    agent,
                    budget_usd,
                    deadline_s,
                    dry_run,
                    key,
                    ..Default::default()
                };
                session.client.call_again(request).await?
            }
            _ => {
                return Err(Error::invalid(
                    "`from` goes with `resume`, and `dry_run` does not",
                    "Leave one out.",
                ));
            }
        };
        let warnings = run.warnings.into_iter().take(10).collect();
        Ok(Begun { batch: run.id, steps: run.steps.len(), progress: run.progress, warnings })
    }
}
