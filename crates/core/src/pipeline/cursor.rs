//! Where a run goes after each step.
//!
//! Every run ends. A loop must enter a handler or jump back from another step, and either spends one
//! of that step's `max_retries`. Nothing gives them back, not even resuming.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::graph::{Graph, Way};
use crate::{json, text};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub step: usize,
    /// How many of each step's retries are spent.
    pub retries: BTreeMap<usize, u32>,
    /// The last step failed.
    pub failed: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Outcome<'a> {
    /// With its words, in which `retry_if` looks for its keywords.
    Passed(&'a str),
    Failed(&'a str),
    /// It ended, and gave no verdict.
    Unknown(&'a str),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Move {
    /// Run the cursor's step.
    Step,
    /// Ask this governor, and pass its answer to [`Cursor::obey`].
    Consult(String),
    Finished,
    Halted,
    Broken(String),
}

/// What a governor chose.
#[derive(Debug, Clone, PartialEq)]
pub enum Ruling {
    Next,
    Jump(String),
    Halt,
    Broken,
}

impl Ruling {
    /// Reads a governor's last words: the JSON that it was asked for, or else its last line.
    pub fn read(words: &str) -> Option<Self> {
        let ruling = |action: &str, target: Option<&str>| match action.to_lowercase().as_str() {
            "next" => Some(Self::Next),
            "jump" => target.map(|target| Self::Jump(target.into())),
            "halt" => Some(Self::Halt),
            "broken" => Some(Self::Broken),
            _ => None,
        };
        let values = json::embedded(text::tail(words, 32_000));
        let asked =
            values.iter().rev().find_map(|value| ruling(value["action"].as_str()?, value["target"].as_str()));
        asked.or_else(|| {
            let mut last =
                words.trim().lines().last()?.split([' ', ':', '*', '`']).filter(|word| !word.is_empty());
            let action = last.next()?.trim_end_matches('.');
            let target = last.next();
            ruling(action, target).filter(|ruling| matches!(ruling, Self::Jump(_)) == target.is_some())
        })
    }
}

impl Cursor {
    pub fn begin(&mut self, graph: &Graph) -> Move {
        self.enter(graph, 0)
    }

    /// Whether the run would branch on a verdict, after a step that ended with these words.
    pub fn needs_verdict(&self, graph: &Graph, words: &str) -> bool {
        let node = &graph.nodes[self.step];
        let has_keyword = node.retry_if.iter().any(|(_, keyword)| words.contains(keyword));
        !has_keyword && (node.on_fail.is_some() || node.on_success.is_some())
    }

    pub fn advance(&mut self, graph: &Graph, outcome: Outcome) -> Move {
        let node = &graph.nodes[self.step];
        let (Outcome::Passed(words) | Outcome::Failed(words) | Outcome::Unknown(words)) = outcome;
        if matches!(outcome, Outcome::Unknown(_)) && self.needs_verdict(graph, words) {
            return Move::Broken(format!(
                "Step `{}` did not say whether it succeeded, and what comes next depends on that",
                node.id
            ));
        }
        let failed = matches!(outcome, Outcome::Failed(_));
        self.failed = failed;
        if let Some((to, _)) = node.retry_if.iter().find(|(_, keyword)| words.contains(keyword)) {
            return self.jump(graph, *to);
        }
        match if failed { &node.on_fail } else { &node.on_success } {
            Some(Way::Step(to)) => self.jump(graph, *to),
            Some(Way::Governor(name)) => Move::Consult(name.clone()),
            None if failed => Move::Broken(format!("Step `{}` failed, and has no `on_fail`", node.id)),
            None => self.go_on(graph),
        }
    }

    pub fn obey(&mut self, graph: &Graph, ruling: Option<Ruling>) -> Move {
        let broken =
            |how: &str| Move::Broken(format!("After step `{}` its governor {how}", graph.id(self.step)));
        match ruling {
            Some(Ruling::Next) => self.go_on(graph),
            Some(Ruling::Jump(id)) => match graph.find(&id) {
                Some(to) => self.jump(graph, to),
                None => broken(&format!("chose `{}`, which is not a step", text::one_line(&id, 80))),
            },
            Some(Ruling::Halt) => Move::Halted,
            Some(Ruling::Broken) => broken("declared the run broken"),
            None => broken("gave no decision"),
        }
    }

    fn go_on(&mut self, graph: &Graph) -> Move {
        match graph.nodes[self.step].next {
            Some(to) => self.jump(graph, to),
            None => self.enter(graph, graph.following(self.step)),
        }
    }

    fn jump(&mut self, graph: &Graph, to: usize) -> Move {
        let goes_back = to <= self.step && !graph.is_handler(self.step);
        if let Some(payer) = graph.is_handler(to).then_some(to).or(goes_back.then_some(self.step)) {
            let spent = self.retries.entry(payer).or_default();
            let most = graph.max_retries(payer);
            if *spent >= most {
                return Move::Broken(format!(
                    "Step `{}` has used all {most} of its `max_retries`",
                    graph.id(payer)
                ));
            }
            *spent += 1;
        }
        self.enter(graph, to)
    }

    fn enter(&mut self, graph: &Graph, mut step: usize) -> Move {
        while let Some(node) = graph.nodes.get(step) {
            if self.failed || !node.needs_error {
                self.step = step;
                return Move::Step;
            }
            step = graph.following(step);
        }
        Move::Finished
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;
    use crate::pipeline::Pipeline;

    fn graph(steps: Value) -> Graph {
        let value = json!({ "steps": steps, "governors": { "G": { "spec": "Choose" } } });
        Graph::of(&Pipeline::from_json("p", value).unwrap().0).unwrap()
    }

    /// The steps that run when each says the next of `words`, and how the run ends.
    fn walk(graph: &Graph, words: &[&str]) -> (String, Move) {
        let mut cursor = Cursor::default();
        let mut trail = Vec::new();
        let mut words = words.iter().cycle();
        let mut next = cursor.begin(graph);
        while next == Move::Step {
            trail.push(graph.id(cursor.step));
            let outcome = match *words.next().unwrap() {
                "failed" => Outcome::Failed(""),
                "unknown" => Outcome::Unknown("The tests now fail."),
                words => Outcome::Passed(words),
            };
            next = cursor.advance(graph, outcome);
        }
        (trail.join(" "), next)
    }

    #[test]
    fn a_handler_runs_only_after_a_failure_and_only_so_often() {
        let graph = graph(json!([
            {"id": "implement", "prompt": "."},
            {"id": "test", "prompt": ".", "on_fail": "fix"},
            {"id": "fix", "prompt": ".", "next": "test", "max_retries": 2},
        ]));
        assert_eq!(walk(&graph, &["ok"]), ("implement test".into(), Move::Finished));
        assert_eq!(walk(&graph, &["ok", "failed", "ok", "ok"]).0, "implement test fix test");
        assert!(matches!(walk(&graph, &["unknown"]), (trail, Move::Broken(_)) if trail == "implement test"));
        let (trail, end) = walk(&graph, &["ok", "failed"]);
        assert_eq!(trail, "implement test fix test fix test");
        assert_eq!(end, Move::Broken("Step `fix` has used all 2 of its `max_retries`".into()));
    }

    #[test]
    fn an_exhausted_retry_breaks_the_run_and_a_condition_skips() {
        let graph = graph(json!([
            {"id": "a", "prompt": ".", "retry_if": {"a": "AGAIN"}},
            {"id": "fix", "prompt": ".", "condition": "prev.error"},
            {"id": "b", "prompt": "."},
        ]));
        assert!(matches!(walk(&graph, &["AGAIN"]), (trail, Move::Broken(_)) if trail == "a a a a"));
        assert_eq!(walk(&graph, &["ok"]), ("a b".into(), Move::Finished));
    }

    #[test]
    fn a_ruling_is_json_or_a_bare_last_line() {
        assert_eq!(Ruling::read(r#"So: {"action": "jump", "target": "a"}"#), Some(Ruling::Jump("a".into())));
        assert_eq!(Ruling::read("Enough.\n**HALT**"), Some(Ruling::Halt));
        assert_eq!(Ruling::read("Next I would look at it"), None);
    }

    fn any_step() -> impl Strategy<Value = Value> {
        let id = || (0..6usize).prop_map(|index| format!("step-{index}"));
        let way =
            || prop::option::of(prop_oneof![id().prop_map(Value::from), Just(json!({"governor": "G"}))]);
        (way(), way(), prop::option::of(id()), prop::option::of(id()), any::<bool>(), 0..4u32).prop_map(
            |(on_fail, on_success, next, retry, conditional, max_retries)| {
                json!({
                    "prompt": ".", "on_fail": on_fail, "on_success": on_success, "next": next,
                    "retry_if": retry.map(|id| json!({ id: "AGAIN" })), "max_retries": max_retries,
                    "condition": conditional.then_some("prev.error"),
                })
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_pipeline_ends(steps in prop::collection::vec(any_step(), 6), dice in prop::collection::vec(0..42usize, 1..9)) {
            let graph = graph(steps.into());
            let mut cursor = Cursor::default();
            let mut dice = dice.iter().cycle();
            let mut next = cursor.begin(&graph);
            // Between two spent retries a run visits each step, and its governor, at most twice.
            for _ in 0..(6 * 3 + 1) * 6 * 4 {
                let roll = dice.next().unwrap();
                next = match next {
                    Move::Step => cursor.advance(&graph, [Outcome::Failed(""), Outcome::Passed("AGAIN"), Outcome::Passed("ok")][roll % 3]),
                    Move::Consult(_) if roll % 7 == 6 => cursor.obey(&graph, Some(Ruling::Next)),
                    Move::Consult(_) => cursor.obey(&graph, Some(Ruling::Jump(format!("step-{}", roll % 7)))),
                    _ => return Ok(()),
                };
            }
            prop_assert!(false, "it is still running");
        }
    }
}
