use coppice_api::calls::{self, Strings};
use coppice_api::{Ranked, Result};
use coppice_core::gate::Gate;
use coppice_core::{Grade, TaskId, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, LONGEST_WAIT_S, Session, Tool};
use crate::refs::Opaque;

/// Of each list.
const PAGE: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judge {
    /// Tasks or batches.
    ids: Strings,
    /// As in `spawn`.
    #[schemars(with = "Opaque")]
    gate: Gate,
    /// Judge the unknown ones afresh.
    #[serde(default)]
    again: bool,
    offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Filtered {
    #[schemars(with = "Vec<Opaque>")]
    passed: Vec<Graded>,
    #[schemars(with = "Vec<Opaque>")]
    rejected: Vec<Graded>,
    passed_count: usize,
    rejected_count: usize,
    pending: usize,
}

#[derive(Serialize)]
struct Graded {
    id: TaskId,
    title: String,
    verdict: Grade,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    feedback: String,
}

impl Tool for Judge {
    const NAME: &'static str = "judge";
    const DESCRIPTION: &'static str = "Filter and rank finished results with a gate, the best first, 20 to a page. While any is \
        `pending`, repeat the call; nothing is judged twice.";
    const EFFECT: Effect = Effect::Sets;
    const MOVES_AGENTS: bool = true;
    type Output = Filtered;

    async fn call(self, session: &Session) -> Result<Filtered> {
        let request =
            calls::Judge { tasks: self.ids.0, gate: self.gate, again: self.again, timeout_s: LONGEST_WAIT_S };
        let judged = session.client.call_again(request).await?;
        let graded = |Ranked { id, title, verdict }: &Ranked| Graded {
            id: id.clone(),
            title: text::one_line(title, 40),
            verdict: verdict.grade,
            score: verdict.score,
            feedback: text::one_line(&verdict.explanation(), 200),
        };
        let page =
            |all: &[Ranked]| all.iter().skip(self.offset.unwrap_or(0)).take(PAGE).map(graded).collect();
        Ok(Filtered {
            passed: page(&judged.passed),
            rejected: page(&judged.rejected),
            passed_count: judged.passed.len(),
            rejected_count: judged.rejected.len(),
            pending: judged.pending.len(),
        })
    }
}
