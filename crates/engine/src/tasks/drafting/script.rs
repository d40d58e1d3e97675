//! Resolves a pipeline into the blueprints of its steps, so that no name is looked up once it runs.

use coppice_api::calls::{RunPipeline, TaskSpec};
use coppice_core::pipeline::{Graph, Pipeline, SandboxChoice, Step, status};
use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, Mode, Purpose, Result, limits, template, text};

use super::sandbox::Placement;
use super::{Draft, Drafter};
use crate::store::{Blueprint, Script, TaskRow};
use crate::tasks::caller::forbidden;

/// For an agent that can ask nobody anything.
const PRINT_TIMEOUT_S: u32 = 1800;

/// Also returns a row, which is not to be stored, for the first step to take after.
pub async fn write(
    drafter: &mut Drafter<'_>,
    pipeline: &Pipeline,
    request: &RunPipeline,
) -> Result<(Script, TaskRow)> {
    let mut script = Script {
        name: pipeline.name.clone(),
        description: pipeline.description.clone(),
        graph: Graph::of(pipeline).unwrap_or_default(),
        ..Script::default()
    };
    let mut like = TaskRow::default();
    let mut size = 0;
    let within =
        |place: String| move |error: Error| Error { message: format!("{place}: {}", error.message), ..error };
    let floor = floor(drafter, pipeline, request).await;
    for step in &pipeline.steps {
        let draft = draft_step(drafter, pipeline, step, request, &floor)
            .await
            .map_err(within(format!("Step `{}`", step.id)))?;
        size += draft.prompt.len();
        limits::check_batch_text(size)?;
        like = draft.row.clone();
        script.steps.push(blueprint(draft, Purpose::Step));
    }
    for (name, governor) in &pipeline.governors {
        let draft = async {
            let own = Sandbox { model: governor.model.clone(), ..Sandbox::default() };
            let mut placement = place(drafter, request, pipeline.sandbox.as_ref(), own, &floor).await?;
            placement.settings = placement.settings.limits();
            let agent = governor.agent.clone().or(request.agent.clone());
            let spec = TaskSpec {
                prompt: governor.spec.clone(),
                agent,
                writes: Some(Vec::new()),
                ..TaskSpec::default()
            };
            let mut draft = drafter.draft_in(spec, placement.clone()).await?;
            draft.row.mode = drafter.agent(&draft.row.agent, &placement).await?.unattended_mode();
            Ok(draft)
        };
        let draft = draft.await.map_err(within(format!("Governor `{name}`")))?;
        script.governors.insert(name.clone(), blueprint(draft, Purpose::Judge));
    }
    Ok((script, like))
}

fn blueprint(Draft { row, prompt, .. }: Draft, purpose: Purpose) -> Blueprint {
    let TaskRow { agent, model, mode, timeout_s, mut composition, .. } = row;
    composition.purpose = purpose;
    let timeout_s = timeout_s.or((mode == Mode::Print).then_some(PRINT_TIMEOUT_S));
    Blueprint { prompt, agent, model, mode, timeout_s, composition: composition.0 }
}

/// The steps share one worktree, so once a sandbox can write there, nothing in it may run on the host.
async fn floor(drafter: &mut Drafter<'_>, pipeline: &Pipeline, request: &RunPipeline) -> Option<Sandbox> {
    for step in &pipeline.steps {
        let choice = step.sandbox.as_ref().or(pipeline.sandbox.as_ref());
        // A step that cannot be placed is refused by name when it is drafted.
        let placed =
            place(drafter, request, choice, step.settings.clone(), &None).await.unwrap_or_default().settings;
        if placed.engine.is_some() {
            return Some(Sandbox { engine: placed.engine, image: placed.image, ..Sandbox::default() });
        }
    }
    None
}

async fn place(
    drafter: &mut Drafter<'_>,
    request: &RunPipeline,
    choice: Option<&SandboxChoice>,
    own: Sandbox,
    floor: &Option<Sandbox>,
) -> Result<Placement> {
    let placement = match choice {
        Some(SandboxChoice::Named(name)) => drafter.place(Some(name), None, own.clone()).await?,
        Some(SandboxChoice::Inline(inline)) => {
            drafter.place(None, Some((**inline).clone()), own.clone()).await?
        }
        None => drafter.place(request.sandbox.as_deref(), None, own.clone()).await?,
    };
    if floor.is_none() || placement.settings.engine.is_some() {
        return Ok(placement);
    }
    drafter.warn("Since one step has a sandbox, the others get a plain one too".into());
    drafter.place(None, floor.clone(), own).await
}

async fn draft_step(
    drafter: &mut Drafter<'_>,
    pipeline: &Pipeline,
    step: &Step,
    request: &RunPipeline,
    floor: &Option<Sandbox>,
) -> Result<Draft> {
    let placement = place(
        drafter,
        request,
        step.sandbox.as_ref().or(pipeline.sandbox.as_ref()),
        step.settings.clone(),
        floor,
    )
    .await?;
    if step.prompt.contains("{input}") && request.input.is_none() && !request.dry_run {
        return Err(Error::invalid(
            "its prompt has {input}, and none was given",
            "Give `input`, or --input TEXT.",
        ));
    }
    let input = request.input.as_deref().unwrap_or_default();
    limits::check_prompt(
        "its prompt",
        step.prompt.len() + step.prompt.matches("{input}").count() * input.len(),
    )?;
    let is_agentless = step.prompt.trim().is_empty();
    let prompt = template::fill(&step.prompt, &[("input", input)]);
    let spec = TaskSpec {
        prompt: if is_agentless { format!("The step {} runs a check.", step.id) } else { prompt },
        agent: step.agent.clone().or(request.agent.clone()),
        model: request.model.clone().filter(|_| step.agent.is_none() && placement.settings.model.is_none()),
        mode: step.mode.or(request.mode),
        gate: step.gate.clone(),
        attempts: step.attempts,
        ..TaskSpec::default()
    };
    let mut draft = drafter.draft_in(spec, placement).await?;
    draft.row.composition.agentless = is_agentless;
    if draft.row.composition.gate.is_none() {
        draft.prompt += &format!("\n\n{}", status::REQUEST);
    }
    Ok(draft)
}

/// For a pipeline that an agent wrote.
pub fn refuse_powers(pipeline: &Pipeline) -> Result<()> {
    let checks: Vec<_> =
        pipeline.steps.iter().filter_map(|step| step.gate.as_ref()?.check.as_deref()).collect();
    pipeline.powers(&checks).first().map_or(Ok(()), |power| {
        let message = format!("A pipeline that an agent wrote may not {}", text::one_line(power, 80));
        Err(forbidden(message, "Name one of the sandboxes in `catalog` instead."))
    })
}
