//! A task's texts, a page at a time.

use coppice_api::calls::{GetChanges, GetTranscript, Read, Readable};
use coppice_api::{Page, Turn};
use coppice_core::{Error, Purpose, Result, Speaker, text};

use crate::compose::results;
use crate::jobs::verifications;
use crate::runner;
use crate::store::{SHARE, TaskRow};
use crate::support::files;
use crate::tasks::caller::Context;
use crate::tasks::changes::{self, file};
use crate::tasks::view::page;

const LONGEST_TRANSCRIPT: usize = 1024 * 1024;

pub async fn read(cx: &Context, request: Read) -> Result<Page> {
    if let Some((_, tasks)) = cx.find_batch(&request.task).await? {
        return Ok(page(&joined(cx, &tasks).await?, request.offset, request.limit));
    }
    if request.task.starts_with(SHARE)
        && let Ok(file) = results::shared_file(cx, &cx.project().await?.id, &request.task)
    {
        let text = as_text(&files::read_bounded(&file, &request.task)?, &request.task)?;
        return Ok(page(&text, request.offset, request.limit));
    }
    let task = cx.find(&request.task).await?;
    let read_changes = || changes::of(cx, GetChanges { task: task.id.0.clone(), ..Default::default() });
    let text = match request.what {
        Readable::Result => results::text(cx, &task).await?,
        Readable::Output => {
            let summary = task.summary.as_ref().map(|summary| format!("Summary: {summary}"));
            [cx.screen(&task).await?]
                .into_iter()
                .chain(summary)
                .collect::<Vec<_>>()
                .join("\n\n")
                .trim_start()
                .into()
        }
        Readable::Screen => cx.screen(&task).await?,
        Readable::Transcript => match runner::transcript::read(cx, &task).await?.digest {
            Some(digest) if !digest.turns.is_empty() => digest.text(),
            _ => cx.screen(&task).await?,
        },
        Readable::Prompt => cx.store.read().await?.prompt(&task.id).await?,
        Readable::Check => match request.verification {
            Some(id) => verifications::output(cx, &task.id, id)?,
            None => verifications::latest_output(cx, &task.id)?,
        },
        Readable::Evidence => evidence(cx, &task).await?,
        Readable::Files => read_changes().await?.files.iter().map(|file| format!("{file}\n")).collect(),
        Readable::Diff => {
            let changes = read_changes().await?;
            let repo = cx.store.read().await?.project(&task.project).await?.repo();
            cx.git(move || repo.patch(&changes.base, &changes.head, request.path.as_slice())).await?
        }
        Readable::File => {
            let path = request.path.unwrap_or_default();
            cx.blocking(move || as_text(&file(&task, &path)?, &path)).await??
        }
    };
    Ok(page(&text, request.offset, request.limit))
}

/// Where its CLI has kept none, what Coppice said to it and heard from it. A custom agent has only its screen.
pub async fn transcript(cx: &Context, request: GetTranscript) -> Result<Vec<Turn>> {
    let task = cx.find(&request.task).await?;
    let mut turns = runner::transcript::read(cx, &task).await?.digest.unwrap_or_default().turns;
    if turns.is_empty() && task.run.number > 0 && runner::is_real_cli(cx, &task) {
        let mut db = cx.store.read().await?;
        let mut said = vec![(Speaker::User, db.prompt(&task.id).await?)];
        for message in db.messages(&task.id).await?.into_iter().filter(|message| message.sent_at.is_some()) {
            said.push((Speaker::User, message.text));
            said.extend(message.reply.map(|reply| (Speaker::Agent, reply)));
        }
        said.extend(task.summary.clone().map(|summary| (Speaker::Agent, summary)));
        said.dedup();
        turns.extend(
            said.into_iter().filter(|(_, text)| !text.is_empty()).map(|(from, text)| Turn { from, text }),
        );
    }
    let mut bytes = 0;
    let fits = |turn: &&Turn| {
        let had_room = bytes < LONGEST_TRANSCRIPT;
        bytes += turn.text.len() + 40;
        had_room
    };
    let kept = turns.iter().rev().take_while(fits).count();
    Ok(turns.split_off(turns.len() - kept))
}

/// The verdict on its latest submission's tests, and the output of each run behind it.
async fn evidence(cx: &Context, task: &TaskRow) -> Result<String> {
    let mut db = cx.store.read().await?;
    let Some(evidence) =
        db.submission(&task.id, task.submission).await?.and_then(|submission| submission.evidence)
    else {
        return Ok("It has no submission that has been tested.".into());
    };
    let mut text: String = evidence.sentences().into_iter().map(|(sentence, _)| sentence + "\n").collect();
    for run in db.verifications(&task.id).await? {
        if run.submission == task.submission && verifications::is_for_evidence(run.occasion) {
            text += &format!(
                "\n{}\n{}\n",
                verifications::heading(&run),
                verifications::output(cx, &task.id, run.id)?.trim_end()
            );
        }
    }
    Ok(text)
}

/// A batch's results, in the order of its request.
async fn joined(cx: &Context, tasks: &[TaskRow]) -> Result<String> {
    let mut joined = String::new();
    for task in tasks.iter().filter(|task| task.composition.purpose != Purpose::Judge) {
        let result =
            if task.state().is_busy() { String::new() } else { results::with_error(cx, task).await? };
        joined += &format!("## {} ({}, {})\n\n{result}\n\n", task.title, task.id, task.state());
    }
    Ok(joined)
}

fn as_text(bytes: &[u8], name: &str) -> Result<String> {
    text::decode(bytes).map_err(|why| Error::invalid(format!("`{name}` is {why}"), "Only text can be read."))
}
