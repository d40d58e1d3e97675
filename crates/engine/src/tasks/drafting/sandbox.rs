//! Decides where a task runs, and refuses any setting that could not be enforced there.

use coppice_api::calls::TaskSpec;
use coppice_core::sandbox::{Sandbox, UNATTENDED};
use coppice_core::{Error, ErrorCode, Result};

use super::Drafter;
use crate::agents::Agent;
use crate::project;
use crate::project::library::{Author, Shelf};
use crate::sandbox;
use crate::tasks::caller::forbidden;

/// A context and a namespace.
pub(super) type ClusterName = (Option<String>, Option<String>);

#[derive(Clone, Default)]
pub(super) struct Placement {
    pub name: Option<String>,
    /// With no `engine`, it is the host.
    pub settings: Sandbox,
}

impl Drafter<'_> {
    /// The sandbox called `name`, or the `inline` one, or else the caller's; with `own` settings over it.
    pub(super) async fn place(
        &mut self,
        name: Option<&str>,
        inline: Option<Sandbox>,
        own: Sandbox,
    ) -> Result<Placement> {
        let parent = self.cx.caller.as_ref().map(|task| &task.composition);
        let inherited = parent.and_then(|composition| composition.sandbox.as_ref());
        let is_asked_for = name.is_some() || inline.is_some();
        let (name, base) = match (name, inline) {
            (Some(name), _) => (Some(name.to_owned()), self.named(name).await?),
            (_, Some(inline)) => (None, inline),
            _ => (
                parent.and_then(|composition| composition.sandbox_name.clone()),
                inherited.map(Sandbox::limits).unwrap_or_default(),
            ),
        };
        let mut settings = own.over(&base);
        if is_asked_for || settings.confines() {
            sandbox::choose_engine(&mut settings, self.search_path())?;
        }
        if settings.is_pod() {
            settings = self.pin(settings).await?;
        }
        if let Some(setting) = inherited.and_then(|parent| settings.looser_than(parent)) {
            let message = format!("That sandbox is looser than your own, in its `{setting}`");
            return Err(forbidden(message, "Leave `sandbox` out, and the task gets yours."));
        }
        if settings.engine.is_some() && !self.ready.contains(&settings.limits()) {
            let ready =
                sandbox::check_ready(self.cx, Some(&self.project), &settings, self.search_path()).await;
            self.needs(ready)?;
            if settings.is_pod() {
                self.needs(sandbox::pod::vet(self.cx, &settings, &self.environment).await)?;
            }
            self.ready.push(settings.limits());
        }
        Ok(Placement { name, settings })
    }

    /// Names the cluster outright. `kubectl` is asked once for all the tasks that have the same settings.
    async fn pin(&mut self, mut settings: Sandbox) -> Result<Sandbox> {
        let asked = (settings.context.clone(), settings.namespace.clone());
        if !self.clusters.contains_key(&asked) {
            let pinned = sandbox::pod::pin(self.cx, &mut settings, &self.environment).await;
            self.needs(pinned)?;
            self.clusters.insert(asked.clone(), (settings.context.clone(), settings.namespace.clone()));
        }
        (settings.context, settings.namespace) = self.clusters[&asked].clone();
        Ok(settings)
    }

    async fn named(&mut self, name: &str) -> Result<Sandbox> {
        if let Some(own) = self.config.sandboxes.get(name) {
            let hint = "docs/sandboxes.md lists the keys.";
            let broken = |why| {
                Error::new(
                    ErrorCode::InvalidConfig,
                    format!("[sandboxes.{name}] in config.toml: {why}"),
                    hint,
                )
            };
            return own.check().map(|()| own.clone()).map_err(broken);
        }
        if !self.sandboxes.contains_key(name) {
            let wanted = name.to_owned();
            let others = self.config.sandboxes.keys().cloned().collect();
            let look = move |library: &crate::project::library::Library| match library
                .find(Shelf::Sandboxes, &wanted)?
            {
                None if wanted != UNATTENDED => Err(library.missing(Shelf::Sandboxes, &wanted, others)),
                found => Ok(found),
            };
            let Some(entry) = self.consult(look).await? else { return self.unattended() };
            let found = Sandbox::from_file(&entry.file, &entry.bytes)?;
            if entry.author != Author::User {
                let trusted =
                    project::require_trust(self.cx, &self.project, &entry.file, found.powers()).await;
                self.needs(trusted)?;
            }
            self.sandboxes.insert(name.into(), found);
        }
        Ok(self.sandboxes[name].clone())
    }

    /// It reaches the user's package caches, so an agent may only pass it on.
    fn unattended(&self) -> Result<Sandbox> {
        let parent = self.cx.caller.as_ref().and_then(|task| task.composition.sandbox.as_ref());
        match parent.filter(|parent| parent.is_unattended()) {
            Some(parent) => Ok(parent.limits()),
            None => {
                self.cx.require_human("start agents with their prompts off")?;
                Ok(Sandbox { unattended: Some(true), ..Sandbox::default() })
            }
        }
    }

    /// Applies the settings that concern the agent and its prompt, rather than its confinement.
    pub(super) async fn apply(
        &mut self,
        placement: &Placement,
        agent: &Agent,
        spec: &mut TaskSpec,
    ) -> Result<()> {
        let settings = &placement.settings;
        self.needs(sandbox::check_agent(settings, agent))?;
        let can = agent.driver().map(|cli| cli.about().takes).unwrap_or_default();
        let ignored = [
            ("model", settings.model.is_some() && !agent.takes_model()),
            ("tools", settings.tools.is_some() && agent.cli.is_none() && settings.engine.is_none()),
            ("effort", settings.effort.is_some() && !can.contains(&"effort")),
            ("mcps", settings.mcps.as_ref().is_some_and(|names| !names.is_empty()) && agent.cli.is_none()),
        ];
        for (field, _) in ignored.into_iter().filter(|(_, is_ignored)| *is_ignored) {
            self.warn(format!("The field `{field}` is ignored: the agent {} cannot take it", agent.name));
        }
        if settings.workdir.is_some() {
            self.warn("The field `workdir` is ignored: an agent always starts in its worktree".into());
        }
        spec.model = spec.model.take().or(settings.model.clone().filter(|_| agent.takes_model()));
        spec.timeout_s = spec.timeout_s.into_iter().chain(settings.timeout_s).min();
        spec.resources.extend(settings.resources.iter().flatten().cloned());
        // A cluster shares out its own GPUs.
        spec.resources.extend((settings.gpu == Some(true) && !settings.is_pod()).then(|| "gpu".into()));
        if let Some(schema) = &settings.output_schema {
            spec.gate.get_or_insert_default().schema.get_or_insert_with(|| schema.clone().into());
        }
        let mut parts: Vec<_> =
            [&settings.system_prompt, &settings.claude_md].into_iter().flatten().cloned().collect();
        parts.push(std::mem::take(&mut spec.prompt));
        for (name, opening) in [
            (&settings.input_type, "What you are given"),
            (&settings.output_type, "What your result must be"),
        ] {
            let Some(name) = name else { continue };
            // Either may be a description in place of a name.
            let text = match self.criteria(name.trim_matches(['[', ']'])).await {
                Err(error) if error.code == ErrorCode::NotFound => name.clone(),
                text => text?,
            };
            parts.push(format!("{opening}: {}", text.trim()));
        }
        spec.prompt = parts.join("\n\n");
        Ok(())
    }
}
