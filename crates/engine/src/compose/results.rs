//! Results and shares, which stay on disk until they are read or handed to another task as files.

use std::path::{Path, PathBuf};

use coppice_core::{Error, ErrorCode, Mode, ProjectId, Result, TaskId, names, text};
use sha2::{Digest, Sha256};

use crate::engine::Engine;
use crate::store::{SHARE, TaskRow};
use crate::support::files;

fn path(engine: &Engine, task: &TaskId) -> PathBuf {
    engine.home.task(task).join("result.md")
}

/// What the task last said: its summary, its reply, or else what it printed.
async fn last_words(engine: &Engine, task: &TaskRow) -> Result<String> {
    let summary = task
        .summary
        .clone()
        .filter(|_| !matches!(task.state(), coppice_core::State::Queued | coppice_core::State::Running));
    match (summary.or(task.reply.clone()), engine.record(task)) {
        (Some(words), _) => Ok(words),
        (None, record) if task.mode == Mode::Print => engine.blocking(move || record.printed()).await,
        _ => engine.screen(task).await,
    }
}

/// Saves the result of a task that has just finished, and returns its hash.
pub async fn keep(engine: &Engine, task: &TaskRow) -> Result<String> {
    let words = last_words(engine, task).await?;
    files::write(&path(engine, &task.id), &words)?;
    Ok(format!("{:x}", Sha256::digest(words)))
}

pub async fn text(engine: &Engine, task: &TaskRow) -> Result<String> {
    // A run that failed after an earlier one finished has words of its own.
    let is_current = task.result().is_some_and(|result| result.run == task.run.number);
    match is_current.then(|| std::fs::read_to_string(path(engine, &task.id))) {
        Some(Ok(text)) => Ok(text),
        _ => {
            last_words(
                engine,
                &TaskRow { summary: task.summary.clone().filter(|_| is_current), ..task.clone() },
            )
            .await
        }
    }
}

/// The result, and then the error if the task did not pass.
pub async fn with_error(engine: &Engine, task: &TaskRow) -> Result<String> {
    let text = text(engine, task).await?;
    let why = task.reason().unwrap_or_default();
    Ok(match task.has_passed() || task.phase().is_held() {
        true => text,
        false => format!("{text}\n\nThis task did not pass: its state is {}. {why}", task.state())
            .trim()
            .to_owned(),
    })
}

fn share_folder(engine: &Engine, project: &ProjectId, id: &str) -> PathBuf {
    engine.home.data().join("shares").join(&project.0).join(id)
}

/// A share is named by its content, so it never changes and sharing twice is sharing once.
pub fn share(engine: &Engine, project: &ProjectId, name: &str, bytes: &[u8]) -> Result<String> {
    let hash =
        format!("{:x}", Sha256::new().chain_update(name).chain_update([0]).chain_update(bytes).finalize());
    let id = format!("{SHARE}{}", &hash[..16]);
    files::write(&share_folder(engine, project, &id).join(name), bytes)?;
    Ok(id)
}

pub fn shared_file(engine: &Engine, project: &ProjectId, id: &str) -> Result<PathBuf> {
    let entries = names::is_plain(id).then(|| share_folder(engine, project, id).read_dir().ok()).flatten();
    entries.and_then(|mut entries| Some(entries.next()?.ok()?.path())).ok_or_else(|| {
        let message = format!("There is no share `{}` in this project", text::one_line(id, 60));
        Error::new(ErrorCode::NotFound, message, "Use the id that `share` returned.")
    })
}

/// Writes the task's inputs into `folder`, numbered in order. Returns a line about each.
pub async fn lay_out(engine: &Engine, task: &TaskRow, folder: &Path) -> Result<Vec<String>> {
    let repo = engine.store.read().await?.project(&task.project).await?.repo();
    let mut lines = Vec::new();
    files::discard(folder);
    let width = task.composition.inputs.len().to_string().len();
    for (id, number) in task.composition.inputs.iter().zip(1..) {
        if id.starts_with(SHARE) {
            let source = shared_file(engine, &task.project, id)?;
            let file =
                folder.join(format!("{number:0width$}-{}", source.file_name().unwrap_or_default().display()));
            files::write(&file, files::read_bounded(&source, id)?)?;
            lines.push(format!("{} (shared)", file.display()));
            continue;
        }
        let other = engine.store.task(&TaskId(id.clone())).await?;
        let file = folder.join(format!("{number:0width$}-{}.md", other.name));
        files::write(&file, with_error(engine, &other).await? + "\n")?;
        let mut line = format!(
            "{} ({})",
            file.display(),
            if other.has_passed() || other.phase().is_held() { "finished" } else { "FAILED" }
        );
        let submission = engine.store.read().await?.submission(&other.id, other.submission).await?;
        if let Some(submission) = submission {
            let repo = repo.clone();
            let patch = file.with_extension("patch");
            files::write(
                &patch,
                engine.git(move || repo.patch(&submission.base, &submission.head, &[])).await?,
            )?;
            line += &format!(", and its changes in {}", patch.display());
        }
        lines.push(line);
    }
    Ok(lines)
}
