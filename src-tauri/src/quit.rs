//! Closing the window. Work is stopped only when the human says so.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use coppice_api::calls::{GetEngineStatus, StopAll};
use coppice_api::{Error, ErrorCode, Result, start};
use serde::Deserialize;
use tauri::{AppHandle, Manager, Window};

use crate::engine::Link;
use crate::page::News;

/// The page has been told to ask what should become of the open work.
#[derive(Default)]
pub struct Asking(AtomicBool);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    KeepRunning,
    StopAll,
    Cancel,
}

pub async fn requested(app: AppHandle) {
    let link = app.state::<Arc<Link>>();
    // An engine that does not answer may have had work open, so it is handed over unasked.
    let status = link.client(None).call(GetEngineStatus {}).await.ok();
    if status.as_ref().is_some_and(|status| status.busy == 0 && status.agents == 0) {
        link.release().await;
        return app.exit(0);
    }
    // Closing twice keeps the work running, so a hung page cannot hold the window open.
    if let Some(status) = status
        && !app.state::<Asking>().0.swap(true, Ordering::Relaxed)
        && link.page.tell(News::QuitRequested { status })
    {
        return;
    }
    if let Err(error) = hand_over(&link).await {
        eprintln!("{}", error.sentence());
    }
    app.exit(0);
}

/// The app is ending and cannot ask, as when macOS logs the user out. Open work is left running.
pub async fn unasked(app: &AppHandle) {
    let link = app.state::<Arc<Link>>();
    if link.is_released() {
        return;
    }
    let status = link.client(None).call(GetEngineStatus {}).await;
    if status.is_ok_and(|status| status.busy == 0 && status.agents == 0) {
        link.release().await;
    } else if let Err(error) = hand_over(&link).await {
        eprintln!("{}", error.sentence());
    }
}

/// Leaves an engine with no window in charge of the queue.
async fn hand_over(link: &Link) -> Result<()> {
    link.release().await;
    start::engine(&link.home).await.inspect_err(|_| link.reclaim())
}

async fn stop_all(link: &Link) -> Result<()> {
    let stopped = link.client(None).call(StopAll {}).await?;
    let survivors: Vec<_> = stopped.iter().flat_map(|task| &task.survivors).collect();
    if !survivors.is_empty() {
        let message = format!("These processes did not end: {survivors:?}");
        return Err(Error::new(ErrorCode::Timeout, message, "End them yourself, then quit again."));
    }
    link.release().await;
    Ok(())
}

#[tauri::command]
pub fn request_quit(window: Window) -> tauri::Result<()> {
    window.close()
}

#[tauri::command]
pub async fn quit(app: AppHandle, choice: Choice) -> Result<()> {
    let link = app.state::<Arc<Link>>();
    match choice {
        Choice::KeepRunning => hand_over(&link).await?,
        Choice::StopAll => stop_all(&link).await?,
        Choice::Cancel => {
            app.state::<Asking>().0.store(false, Ordering::Relaxed);
            return Ok(());
        }
    }
    app.exit(0);
    Ok(())
}
