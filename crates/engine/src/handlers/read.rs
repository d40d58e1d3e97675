//! A task's texts, a page at a time.

use std::io::Read as _;
use std::path::Path;

use coppice_api::Page;
use coppice_api::calls::{GetChanges, Read, Readable};
use coppice_core::{Error, ErrorCode, Result, limits, text};

use crate::command;
use crate::context::Context;
use crate::run::transcript;
use crate::store::TaskRow;

const LARGEST_PAGE: usize = 1024 * 1024;

pub async fn read(cx: &Context, request: Read) -> Result<Page> {
    let task = cx.find(&request.task).await?;
    let changes = || super::changes(cx, GetChanges { task: task.id.0.clone(), ..Default::default() });
    let text = match request.what {
        Readable::Result => {
            match task.summary.clone().filter(|_| !task.state.is_busy()).or(task.reply.clone()) {
                Some(result) => result,
                None => cx.screen(&task).await?,
            }
        }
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
        Readable::Transcript => match transcript::read(cx, &task).await?.digest {
            Some(digest) if !digest.text.is_empty() => digest.text,
            _ => cx.screen(&task).await?,
        },
        Readable::Prompt => cx.store.read().await?.prompt(&task.id).await?,
        Readable::Check => std::fs::read_to_string(command::log_path(cx, &task.id)).unwrap_or_default(),
        Readable::Files => changes().await?.files.iter().map(|file| format!("{file}\n")).collect(),
        Readable::Diff => {
            let changes = changes().await?;
            let repo = cx.store.read().await?.project(&task.project).await?.repo();
            cx.git(move || repo.patch(&changes.base, &changes.head, request.path.as_slice())).await?
        }
        Readable::File => {
            cx.blocking(move || file(&task, request.path.as_deref().unwrap_or_default())).await??
        }
    };
    Ok(page(&text, request.offset, request.limit))
}

pub fn page(text: &str, offset: Option<usize>, limit: Option<usize>) -> Page {
    let start = text.floor_char_boundary(offset.unwrap_or(0));
    let end = text.floor_char_boundary(start + limit.unwrap_or(LARGEST_PAGE).clamp(4, LARGEST_PAGE));
    Page { text: text[start..end].into(), next: (end < text.len()).then_some(end), total_bytes: text.len() }
}

fn file(task: &TaskRow, path: &str) -> Result<String> {
    let hint = "Give `path` relative to the task's worktree; reading `files` lists what it changed.";
    let missing = || {
        Error::new(
            ErrorCode::NotFound,
            format!("There is no file `{path}` in the worktree of {}", task.name),
            hint,
        )
    };
    let root = Path::new(&task.worktree).canonicalize().map_err(|_| missing())?;
    let full = root
        .join(path)
        .canonicalize()
        .ok()
        .filter(|full| full.starts_with(&root) && full.is_file())
        .ok_or_else(missing)?;
    let mut bytes = Vec::new();
    let read = std::fs::File::open(full)
        .and_then(|file| file.take(limits::MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes));
    limits::check_message(read.map_err(|cause| Error::storage(format_args!("read {path}"), cause))?)?;
    text::decode(&bytes)
        .ok_or_else(|| Error::invalid(format!("`{path}` is a binary file"), "Only text can be read."))
}
