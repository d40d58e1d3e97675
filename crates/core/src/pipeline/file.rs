//! A pipeline's file. An error names the step and the field.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::gate::Gate;
use crate::sandbox::Sandbox;
use crate::{Error, Mode, Result, json, limits, text};

/// Steps that run one at a time, in one worktree.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pipeline {
    pub name: String,
    pub description: String,
    pub steps: Vec<Step>,
    pub sandbox: Option<SandboxChoice>,
    /// In dollars.
    pub budget: Option<f64>,
    pub deadline_seconds: Option<u32>,
    pub governors: BTreeMap<String, Governor>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Step {
    /// Default: `step-` and its index, from 0.
    pub id: String,
    /// With none, no agent runs and the gate's check decides.
    pub prompt: String,
    pub agent: Option<String>,
    pub mode: Option<Mode>,
    pub gate: Option<Gate>,
    /// How often its agent may try to pass, each time with the feedback. Default: 1.
    pub attempts: Option<u32>,
    /// With none, a failure breaks the run.
    pub on_fail: Option<Target>,
    pub on_success: Option<Target>,
    /// A step, or `end`. Default: the following step.
    pub next: Option<String>,
    /// `prev.error` skips the step when the one before succeeded.
    pub condition: Option<String>,
    /// Goes to a step if the result contains its keyword.
    pub retry_if: BTreeMap<String, String>,
    /// How often it may send the run back; for a handler, how often it may run. Default: 3.
    pub max_retries: Option<u32>,
    pub sandbox: Option<SandboxChoice>,
    /// These outrank its sandbox's.
    #[serde(flatten)]
    pub settings: Sandbox,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a step's id, or {\"governor\": NAME}")]
pub enum Target {
    Step(String),
    Governor { governor: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a sandbox's name, or its settings")]
pub enum SandboxChoice {
    Named(String),
    Inline(Box<Sandbox>),
}

/// A policy in prose. An agent reads it and the run so far, and chooses where the run goes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Governor {
    pub description: String,
    pub model: Option<String>,
    pub agent: Option<String>,
    pub spec: String,
}

impl Pipeline {
    /// Returns it with a warning for each field that is ignored. `file` names it in messages.
    pub fn from_json(file: &str, value: Value) -> Result<(Self, Vec<String>)> {
        let mut reader = Reader { file, warnings: Vec::new() };
        Ok((reader.pipeline(value)?, reader.warnings))
    }

    /// The commands that it runs, and what else it reaches on the host. `checks` are names, not commands.
    pub fn powers(&self, checks: &[&str]) -> Vec<String> {
        let inline = |choice: &Option<SandboxChoice>| match choice {
            Some(SandboxChoice::Inline(sandbox)) => sandbox.powers(),
            _ => Vec::new(),
        };
        let of_step = |step: &Step| {
            let command = step
                .gate
                .iter()
                .flat_map(|gate| &gate.check)
                .filter(|check| !checks.contains(&check.as_str()));
            let commands = command.map(|command| format!("run `{command}`")).collect();
            [commands, inline(&step.sandbox), step.settings.powers()].concat()
        };
        inline(&self.sandbox).into_iter().chain(self.steps.iter().flat_map(of_step)).collect()
    }
}

struct Reader<'a> {
    file: &'a str,
    warnings: Vec<String>,
}

/// Removes a key, in any letter case.
fn take(value: &mut Value, key: &str) -> Value {
    let object = value.as_object_mut();
    let found = object.and_then(|object| {
        let key = object.keys().find(|given| given.trim().eq_ignore_ascii_case(key))?.clone();
        object.remove(&key)
    });
    found.unwrap_or_default()
}

impl Reader<'_> {
    fn wrong(&self, place: &str, why: impl std::fmt::Display) -> Error {
        let hint = "docs/pipelines.md lists the fields. Nothing was started.";
        Error::invalid(format!("{}{place}: {why}", self.file), hint)
    }

    fn fields<T: serde::de::DeserializeOwned + JsonSchema>(
        &mut self,
        place: &str,
        value: Value,
    ) -> Result<T> {
        let (read, unknown) = json::fields(value).map_err(|why| self.wrong(place, why))?;
        let ignored = unknown.iter().map(|key| format!("{}{place}: the field `{key}` is ignored", self.file));
        self.warnings.extend(ignored);
        Ok(read)
    }

    fn sandbox(&self, place: &str, value: Value) -> Result<Option<SandboxChoice>> {
        Ok(match value {
            Value::Null => None,
            Value::String(name) => Some(SandboxChoice::Named(name)),
            value => {
                let sandbox = Sandbox::from_json(value)
                    .map_err(|why| self.wrong(place, format!("field `sandbox`: {why}")))?;
                Some(SandboxChoice::Inline(Box::new(sandbox)))
            }
        })
    }

    fn pipeline(&mut self, mut value: Value) -> Result<Pipeline> {
        let steps = take(&mut value, "steps");
        let sandbox = take(&mut value, "sandbox");
        let governors = take(&mut value, "governors");
        // A batch spells these two differently.
        for (theirs, own) in [("budget_usd", "budget"), ("deadline_s", "deadline_seconds")] {
            match take(&mut value, theirs) {
                Value::Null => {}
                given => value[own] = given,
            }
        }
        let mut pipeline: Pipeline = self.fields("", value)?;
        pipeline.sandbox = self.sandbox("", sandbox)?;
        limits::check_budget(pipeline.budget, pipeline.deadline_seconds)
            .map_err(|error| self.wrong("", error))?;
        let governors: Option<BTreeMap<String, Value>> = serde_json::from_value(governors)
            .map_err(|_| self.wrong("", "field `governors` must be an object"))?;
        for (name, value) in governors.unwrap_or_default() {
            let place = format!(", governor `{name}`");
            let governor: Governor = self.fields(&place, value)?;
            if governor.spec.trim().is_empty() {
                return Err(self.wrong(&place, "field `spec` is missing"));
            }
            pipeline.governors.insert(name, governor);
        }
        let steps = match steps {
            Value::Array(steps) if !steps.is_empty() => steps,
            _ => return Err(self.wrong("", "field `steps` must be a list of one step or more")),
        };
        limits::check_pipeline(steps.len())?;
        for (index, step) in steps.into_iter().enumerate() {
            pipeline.steps.push(self.step(index, step)?);
        }
        super::Graph::of(&pipeline).map_err(|(step, why)| self.wrong(&format!(", step `{step}`"), why))?;
        Ok(pipeline)
    }

    fn step(&mut self, index: usize, mut value: Value) -> Result<Step> {
        let id = match take(&mut value, "id") {
            Value::Null => format!("step-{index}"),
            Value::String(id) if !id.trim().is_empty() => text::one_line(&id, 80),
            _ => return Err(self.wrong(&format!(", step `step-{index}`"), "field `id` must be a word")),
        };
        let place = format!(", step `{id}`");
        let sandbox = take(&mut value, "sandbox");
        let step: Step = self.fields(&place, value)?;
        step.settings.check().map_err(|why| self.wrong(&place, why))?;
        limits::check_prompt(&format!("The prompt of step `{id}`"), step.prompt.len())?;
        limits::check_attempts(step.attempts).map_err(|error| self.wrong(&place, error))?;
        if step.prompt.trim().is_empty() && step.gate.as_ref().is_none_or(|gate| gate.check.is_none()) {
            return Err(
                self.wrong(&place, "field `prompt` is missing, and it has no gate with a `check` instead")
            );
        }
        Ok(Step { sandbox: self.sandbox(&place, sandbox)?, id, ..step })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(step: Value) -> String {
        Pipeline::from_json("p.json", json!({"steps": [{"prompt": "a"}, step]})).unwrap_err().message
    }

    #[test]
    fn a_mistake_is_given_its_step_and_field() {
        for (step, expected) in [
            (
                json!({"id": "b", "prompt": "b", "next": "z"}),
                "step `b`: field `next` names `z`, which is not a step",
            ),
            (
                json!({"prompt": "b", "max_retries": "five"}),
                "step `step-1`: field `max_retries`: invalid type",
            ),
            (json!({"prompt": "b", "on_fial": "x"}), "no field `on_fial`; did you mean `on_fail`?"),
            (json!({"prompt": "b", "netwrok": false}), "did you mean `network`?"),
            (json!({"prompt": "b", "on_fail": {"governor": "G"}}), "field `on_fail` names the governor `G`"),
            (json!({"prompt": "b", "condition": "x > 1"}), "field `condition`"),
            (json!({"prompt": "b", "id": "step-0"}), "field `id` is used twice"),
            (json!({"prompt": "b", "sandbox": {"memory": "x"}}), "field `sandbox`: field `memory`"),
            (json!({"id": "b"}), "step `b`: field `prompt` is missing"),
        ] {
            assert!(refusal(step.clone()).contains(expected), "{}", refusal(step));
        }
    }

    #[test]
    fn keys_may_be_in_any_case_and_strange_ones_get_a_warning() {
        let value = json!({"Steps": [{"ID": "a", "Prompt": "x", "timeout": 5, "env_vars": {"A": "b"}, "tools": "Read, Bash", "colour": "red"}]});
        let (pipeline, warnings) = Pipeline::from_json("p.json", value).unwrap();
        assert_eq!((&*pipeline.steps[0].id, pipeline.steps[0].settings.timeout_s), ("a", Some(5)));
        assert_eq!(pipeline.steps[0].settings.tools, Some(vec!["Read".into(), "Bash".into()]));
        assert_eq!(pipeline.powers(&[]), ["set A=b"]);
        assert_eq!(warnings, ["p.json, step `a`: the field `colour` is ignored"]);
    }
}
