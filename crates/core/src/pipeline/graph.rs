//! A pipeline's steps and jumps, by index.
//!
//! A *handler* is a step that some `on_fail` names and that jumps back. It is entered only by a jump:
//! falling through into it would repeat a loop that has already succeeded.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Pipeline, Target};
use crate::limits;

const DEFAULT_RETRIES: u32 = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub(super) nodes: Vec<Node>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Node {
    pub id: String,
    pub on_fail: Option<Way>,
    pub on_success: Option<Way>,
    /// One past the last step is the end.
    pub next: Option<usize>,
    pub retry_if: Vec<(usize, String)>,
    pub needs_error: bool,
    pub is_handler: bool,
    pub max_retries: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Way {
    Step(usize),
    Governor(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Edge {
    pub from: usize,
    /// Null for the end, and for a governor, which may choose any step.
    pub to: Option<usize>,
    pub kind: EdgeKind,
    /// The keyword of a `retry_if`.
    pub keyword: Option<String>,
    pub governor: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    Success,
    Failure,
    Retry,
}

impl Graph {
    /// An error is a step's id, and what is wrong with it.
    pub fn of(pipeline: &Pipeline) -> Result<Self, (String, String)> {
        let mut nodes = Vec::new();
        for (index, step) in pipeline.steps.iter().enumerate() {
            nodes.push(node(pipeline, index).map_err(|why| (step.id.clone(), why))?);
        }
        for index in 0..nodes.len() {
            let Some(Way::Step(target)) = nodes[index].on_fail.clone() else { continue };
            if let Some(node) = nodes.get_mut(target).filter(|_| target != index) {
                let jumps_to = if let Some(Way::Step(to)) = node.on_success { Some(to) } else { node.next };
                node.is_handler = jumps_to.is_some_and(|to| to < target);
            }
        }
        Ok(Self { nodes })
    }

    pub fn id(&self, step: usize) -> &str {
        self.nodes.get(step).map_or("end", |node| &node.id)
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        position(self.nodes.iter().map(|node| &node.id), id)
    }

    pub fn is_handler(&self, step: usize) -> bool {
        self.nodes.get(step).is_some_and(|node| node.is_handler)
    }

    pub fn max_retries(&self, step: usize) -> u32 {
        self.nodes.get(step).map_or(0, |node| node.max_retries)
    }

    /// The step below `step` that is no handler.
    pub(super) fn following(&self, step: usize) -> usize {
        (step + 1..).find(|next| !self.is_handler(*next)).unwrap_or(self.nodes.len())
    }

    pub fn edges(&self) -> Vec<Edge> {
        let mut edges = Vec::new();
        for (from, node) in self.nodes.iter().enumerate() {
            let edge = |kind, way: &Way, keyword| {
                let (to, governor) = match way {
                    Way::Step(to) => (Some(*to).filter(|to| *to < self.nodes.len()), None),
                    Way::Governor(name) => (None, Some(name.clone())),
                };
                Edge { from, to, kind, keyword, governor }
            };
            let onward = Way::Step(node.next.unwrap_or(self.following(from)));
            if !matches!(node.on_success, Some(Way::Step(_))) {
                edges.push(edge(EdgeKind::Success, &onward, None));
            }
            edges.extend(node.on_success.iter().map(|way| edge(EdgeKind::Success, way, None)));
            edges.extend(node.on_fail.iter().map(|way| edge(EdgeKind::Failure, way, None)));
            let retry = |(to, keyword): &(usize, String)| {
                edge(EdgeKind::Retry, &Way::Step(*to), Some(keyword.clone()))
            };
            edges.extend(node.retry_if.iter().map(retry));
        }
        edges
    }
}

fn position<'a>(mut ids: impl Iterator<Item = &'a String> + Clone, wanted: &str) -> Option<usize> {
    let loosely = wanted.trim().to_lowercase();
    ids.clone().position(|id| id == wanted).or_else(|| ids.position(|id| id.to_lowercase() == loosely))
}

fn node(pipeline: &Pipeline, index: usize) -> Result<Node, String> {
    let ids = pipeline.steps.iter().map(|step| &step.id);
    let step = &pipeline.steps[index];
    let find = |field: &str, id: &str| {
        let end = id.eq_ignore_ascii_case("end").then_some(pipeline.steps.len());
        position(ids.clone(), id)
            .or(end)
            .ok_or_else(|| format!("field `{field}` names `{id}`, which is not a step"))
    };
    let way = |field: &str, target: &Option<Target>| match target {
        None => Ok(None),
        Some(Target::Step(id)) => find(field, id).map(|to| Some(Way::Step(to))),
        Some(Target::Governor { governor }) if pipeline.governors.contains_key(governor) => {
            Ok(Some(Way::Governor(governor.clone())))
        }
        Some(Target::Governor { governor }) => {
            Err(format!("field `{field}` names the governor `{governor}`, which is not under `governors`"))
        }
    };
    let rules = [
        (position(ids.clone(), &step.id) == Some(index), "field `id` is used twice"),
        (
            step.condition
                .as_ref()
                .is_none_or(|condition| condition.trim().eq_ignore_ascii_case("prev.error")),
            "field `condition` can only be `prev.error`",
        ),
        (step.retry_if.values().all(|keyword| !keyword.is_empty()), "field `retry_if` has an empty keyword"),
        (step.max_retries <= Some(limits::ATTEMPTS), "field `max_retries` is over the limit of 100"),
    ];
    if let Some((_, why)) = rules.iter().find(|(holds, _)| !holds) {
        return Err((*why).into());
    }
    let retry = |(id, keyword): (&String, &String)| Ok((find("retry_if", id)?, keyword.clone()));
    Ok(Node {
        id: step.id.clone(),
        on_fail: way("on_fail", &step.on_fail)?,
        on_success: way("on_success", &step.on_success)?,
        next: step.next.as_ref().map(|id| find("next", id)).transpose()?,
        retry_if: step.retry_if.iter().map(retry).collect::<Result<_, String>>()?,
        needs_error: step.condition.is_some(),
        is_handler: false,
        max_retries: step.max_retries.unwrap_or(DEFAULT_RETRIES),
    })
}
