//! The shape of a batch: which tasks a request stands for, and how their work comes together.

use coppice_api::calls::{Spawn, TaskSpec};
use coppice_core::{Error, Join, Purpose, Result, Role, limits, template, text};

use super::{Draft, Drafter};

const RANKING: &str = "The result does all that its task asked, correctly, and changes nothing else.";

pub fn check(request: &Spawn) -> Result<()> {
    limits::check_max_parallel(request.max_parallel)?;
    limits::check_budget(request.budget_usd, request.deadline_s)?;
    limits::check_batch(request.tasks.len().max(request.copies.unwrap_or(0) as usize))?;
    limits::check_prompt("The template", request.template.as_ref().map_or(0, String::len))?;
    let is_contest = request.join.unwrap_or_default() != Join::All;
    let is_map = !request.items.is_empty() || !request.files.is_empty();
    let sources = [!request.plans.is_empty(), !request.tasks.is_empty(), is_map];
    let has_item =
        request.template.as_ref().is_some_and(|text| text.contains("{item}") || text.contains("{items}"));
    let rules = [
        (
            sources.iter().filter(|is_given| **is_given).count() != 1
                || (is_map && !has_item)
                || (!request.tasks.is_empty() && request.template.is_some()),
            "It is not clear what to start",
            "Give exactly one of: `plans`; `tasks`; or `items` or `files` with a `template` that contains {item}.",
        ),
        (
            request.chunk.is_some_and(|size| size == 0 || !is_map),
            "`chunk` groups `items` or `files`",
            "Give those, and 1 or more.",
        ),
        (
            request.copies.is_some_and(|copies| copies == 0 || request.tasks.len() != 1),
            "`copies` repeats one task",
            "Give exactly one in `tasks`, and 1 or more.",
        ),
        (
            is_contest && (request.chain || request.gather || request.reduce.is_some()),
            "A race or a best of N keeps one result, so there is nothing to chain, gather or reduce",
            "Leave those out, and give a later task `from` the winner.",
        ),
        (request.chain && request.gather, "A chain is one submission already", "Leave `gather` out."),
        (
            request.coordinator && request.budget_usd.is_some(),
            "The dollar budget cannot be measured: a coordinator spends outside it",
            "Leave one of them out.",
        ),
    ];
    rules
        .into_iter()
        .find(|(is_broken, ..)| *is_broken)
        .map_or(Ok(()), |(_, message, hint)| Err(Error::invalid(message, hint)))
}

/// The request's `tasks`, or its template over its items, in order.
pub async fn specs(drafter: &Drafter<'_>, request: &Spawn) -> Result<Vec<TaskSpec>> {
    if let (Some(copies), [only]) = (request.copies, &request.tasks[..]) {
        limits::check_batch_text(only.prompt.len().saturating_mul(copies as usize))?;
        let title = only.title.clone().unwrap_or_else(|| text::one_line(&only.prompt, 50));
        let copy = |number| TaskSpec { title: Some(format!("{title} (try {number})")), ..only.clone() };
        return Ok((1..=copies).map(copy).collect());
    }
    let Some(template) = &request.template else { return Ok(request.tasks.clone()) };
    let mut items = request.items.clone();
    if !request.files.is_empty() {
        let repo = drafter.project.repo();
        let tip = drafter.start.tip.clone();
        let patterns = request.files.clone();
        let files = drafter.cx.git(move || repo.matching(&tip, &patterns)).await?;
        if files.is_empty() {
            let message = format!("No file on {} matches {}", drafter.start.target, request.files.join(", "));
            return Err(Error::invalid(
                message,
                "Patterns are from the repository's root, and match committed files.",
            ));
        }
        items.extend(files);
    }
    let chunks = items.chunks(request.chunk.unwrap_or(1) as usize);
    limits::check_batch(chunks.len())?;
    let places = template.matches("{item").count();
    let mut total = 0;
    let spec = |chunk: &[String]| {
        let item = chunk.join("\n");
        let size = template.len() + places.saturating_mul(item.len());
        limits::check_prompt("A filled template", size)?;
        total += size;
        limits::check_batch_text(total)?;
        let each = |pattern: &String| {
            chunk.iter().map(|item| template::fill(pattern, &[("item", item)])).collect::<Vec<_>>()
        };
        let more = if chunk.len() > 1 { format!(" and {} more", chunk.len() - 1) } else { String::new() };
        Ok(TaskSpec {
            prompt: template::fill(template, &[("item", &item), ("items", &item)]),
            title: Some(text::one_line(&chunk[0], 60) + &more),
            writes: request.writes.as_ref().map(|patterns| patterns.iter().flat_map(each).collect()),
            ..TaskSpec::default()
        })
    };
    chunks.map(spec).collect()
}

pub fn with_defaults(spec: TaskSpec, request: &Spawn) -> TaskSpec {
    let mut gate = spec.gate.or(request.gate.clone());
    if request.join == Some(Join::Best) && gate.as_ref().is_none_or(|gate| gate.type_name.is_none()) {
        gate.get_or_insert_default().criteria.get_or_insert_with(|| RANKING.into());
    }
    TaskSpec {
        from: spec.from.or(request.from.clone()),
        writes: spec.writes.or(request.writes.clone()),
        attempts: spec.attempts.or(request.attempts),
        resources: [spec.resources, request.resources.clone()].concat(),
        gate,
        ..with_launch_defaults(
            TaskSpec { from: None, writes: None, gate: None, resources: Vec::new(), ..spec },
            request,
        )
    }
}

fn with_launch_defaults(spec: TaskSpec, request: &Spawn) -> TaskSpec {
    TaskSpec {
        agent: spec.agent.or(request.agent.clone()),
        model: spec.model.or(request.model.clone()),
        mode: spec.mode.or(request.mode),
        timeout_s: spec.timeout_s.or(request.timeout_s),
        sandbox: spec.sandbox.or(request.sandbox.clone()),
        inputs: [request.inputs.clone(), spec.inputs].concat(),
        ..spec
    }
}

/// The tasks that follow the others: one that gathers, one that reduces, or both.
pub async fn closers(
    drafter: &mut Drafter<'_>,
    request: &Spawn,
    title: &str,
    members: &[Draft],
) -> Result<Vec<Draft>> {
    let mut closers = Vec::new();
    if request.gather {
        // Its check runs the others' code, so it is confined if any of them is.
        let like =
            members.iter().find(|draft| draft.row.composition.confinement().is_some()).unwrap_or(&members[0]);
        let spec = TaskSpec {
            prompt: format!(
                "The work here was gathered from other agents. The first was asked:\n\n{}",
                members[0].prompt
            ),
            title: Some(title.into()),
            agent: Some(like.row.agent.clone()),
            mode: Some(like.row.mode),
            sandbox: like.row.composition.sandbox_name.clone(),
            ..TaskSpec::default()
        };
        let mut gather = drafter.draft(spec).await?;
        let composition = &mut gather.row.composition;
        composition.purpose = Purpose::Gather;
        composition.gathers = true;
        composition.agentless = true;
        composition.gate = None;
        closers.push(gather);
    }
    if let Some(spec) = request.reduce.clone() {
        limits::check_prompt("The prompt of `reduce`", spec.prompt.len())?;
        let mut spec = with_launch_defaults(spec, request);
        spec.title.get_or_insert_with(|| format!("Reduce {title}"));
        // The look-ups were the explorers' part, and this one may have to write.
        spec.agent = spec.agent.filter(|agent| agent != crate::agents::EXPLORE);
        spec.from = spec.from.or(closers.first().map(|gather: &Draft| gather.row.id.0.clone()));
        closers.push(drafter.draft(spec).await?);
    }
    Ok(closers)
}

/// Ties the batch's own tasks, and then its `closers`, to one another.
pub fn tie(request: &Spawn, tip: &str, members: &mut Vec<Draft>, closers: Vec<Draft>) -> Result<()> {
    let is_contest = request.join.unwrap_or_default() != Join::All;
    if (is_contest || request.chain || request.gather)
        && members.iter().any(|draft| draft.row.role == Role::Coordinator)
    {
        return Err(Error::invalid(
            "A coordinator has no work to compare, chain or gather",
            "Start it in a batch of its own.",
        ));
    }
    let mut before = None;
    let mut writer = None;
    for Draft { row, after, inputs, from, .. } in members.iter_mut() {
        let takes_turns = row.composition.writes.as_ref().is_some_and(|paths| !paths.is_empty());
        // Plans, and tasks that wait for others, start from the tip as it is when their turn comes.
        let is_pinned = is_contest || request.gather || (row.plan.is_none() && !takes_turns);
        row.composition.start = (is_pinned && after.is_empty()).then(|| tip.into());
        if is_contest {
            row.composition.purpose = Purpose::Entrant;
        } else if request.gather && !row.composition.is_read_only() {
            row.composition.purpose = Purpose::Piece;
        } else if request.chain {
            *from = writer.clone().or(from.take());
            inputs.extend(before.replace(row.id.0.clone()));
            writer = Some(row.id.0.clone()).filter(|_| !row.composition.is_read_only()).or(writer);
        }
    }
    let ids: Vec<_> = members.iter().map(|draft| draft.row.id.0.clone()).collect();
    for mut closer in closers {
        closer.inputs.extend(ids.clone());
        closer.from = closer.from.or(writer.clone());
        closer.row.composition.tolerant = true;
        closer.row.composition.start = Some(tip.into());
        members.push(closer);
    }
    Ok(())
}
