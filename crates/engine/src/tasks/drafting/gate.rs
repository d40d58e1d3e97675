//! Fills in the names in a gate, so that a task keeps the gate that it was created with.

use coppice_core::gate::Gate;
use coppice_core::{Error, Result, Role, limits, text};

use super::{Drafter, Placement, check_measurable};
use crate::agents::JUDGE;
use crate::compose::judging;
use crate::tasks::caller::forbidden;

impl Drafter<'_> {
    /// `worker` is the agent whose result it is, which also judges unless another is named.
    pub(super) async fn gate(&mut self, mut gate: Gate, worker: &str, placement: &Placement) -> Result<Gate> {
        if let Some(check) = &mut gate.check {
            *check = self.command(check, placement)?;
        }
        if let Some(fault) = gate.schema.as_ref().and_then(judging::schema_fault) {
            let hint = "Fix it. It may refer to no other file or address.";
            return Err(Error::invalid(format!("The gate's `schema` is not a JSON Schema: {fault}"), hint));
        }
        if let Some(name) = &gate.type_name {
            let criteria = self.criteria(name).await?;
            gate.criteria =
                Some([criteria].into_iter().chain(gate.criteria).collect::<Vec<_>>().join("\n\n"));
        }
        gate.criteria = gate.criteria.filter(|criteria| !criteria.trim().is_empty());
        match &gate.criteria {
            Some(criteria) => {
                limits::check_prompt("The gate's criteria", criteria.len())?;
                let usual = if self.config.agents.contains_key(JUDGE) { JUDGE } else { worker };
                let judge = self.agent(gate.agent.get_or_insert_with(|| usual.into()), placement).await?;
                if self.is_budgeted {
                    check_measurable(&judge, judge.unattended_mode(), Role::Worker)?;
                }
            }
            None if gate.check.is_none() && gate.schema.is_none() => {
                return Err(Error::invalid(
                    "The gate is empty",
                    "Give it a `check`, a `schema`, a `type` or `criteria`.",
                ));
            }
            None => {}
        }
        Ok(gate)
    }

    /// For judging a task that exists.
    pub async fn gate_for(&mut self, gate: Gate, task: &crate::store::TaskRow) -> Result<Gate> {
        let placement =
            Placement { name: None, settings: task.composition.sandbox.clone().unwrap_or_default() };
        self.gate(gate, &task.agent, &placement).await
    }

    pub(super) async fn criteria(&mut self, name: &str) -> Result<String> {
        if !self.types.contains_key(name) {
            let wanted = name.to_owned();
            self.types.insert(name.into(), self.consult(move |library| library.criteria(&wanted)).await?);
        }
        Ok(self.types[name].clone())
    }

    pub fn check_names(&self) -> Vec<&str> {
        self.settings.check_names()
    }

    /// A check's name stands for its command.
    fn command(&self, check: &str, placement: &Placement) -> Result<String> {
        let named =
            self.settings.checks.get(check).or(self.settings.check.as_ref().filter(|_| check == "check"));
        match named {
            Some(command) => Ok(command.clone()),
            None if check == "check" || check.trim().is_empty() => Err(Error::invalid(
                "The gate names the project's check, and the project has none",
                "Set one with `coppice config project.check COMMAND`.",
            )),
            None if self.may_command || placement.settings.engine.is_some() => Ok(check.into()),
            None => Err(forbidden(
                format!(
                    "`{}` is not a check's name, and you may not have Coppice run a command",
                    text::one_line(check, 60)
                ),
                &format!(
                    "Use a sandbox, or one of these: [{}]. The human adds more with `coppice config project.checks.NAME COMMAND`.",
                    self.check_names().join(", ")
                ),
            )),
        }
    }
}
