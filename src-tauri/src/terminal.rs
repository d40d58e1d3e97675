//! The page's terminals.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use coppice_api::{Result, Viewer};
use coppice_terminal::protocol::{Frame, Size};
use tauri::State;
use tauri::ipc::{Channel, InvokeResponseBody};

use crate::engine::Link;

#[derive(Default)]
pub struct Terminals(Mutex<HashMap<u32, Viewer>>);

impl Terminals {
    fn viewers(&self) -> MutexGuard<'_, HashMap<u32, Viewer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, id: u32, frame: Frame) {
        if let Some(viewer) = self.viewers().get(&id) {
            viewer.send(frame);
        }
    }

    pub fn close_all(&self) {
        self.viewers().clear();
    }
}

/// The channel's id names the terminal in the other commands.
#[tauri::command]
pub async fn terminal_open(
    link: State<'_, Arc<Link>>,
    terminals: State<'_, Terminals>,
    task: String,
    host: Option<String>,
    repo: String,
    shell: bool,
    channel: Channel,
) -> Result<()> {
    let client = link.client_on(host, Some(repo))?;
    let connection = if shell { client.shell(task).await? } else { client.attach(task).await? };
    let id = channel.id();
    // Held until the viewer is listed, since the page may acknowledge at once.
    let mut viewers = terminals.viewers();
    viewers.insert(
        id,
        Viewer::new(connection, move |batch| channel.send(InvokeResponseBody::Raw(batch)).is_ok()),
    );
    Ok(())
}

#[tauri::command]
pub fn terminal_keys(terminals: State<'_, Terminals>, id: u32, keys: Vec<u8>) {
    terminals.send(id, Frame::Bytes(keys));
}

#[tauri::command]
pub fn terminal_resize(terminals: State<'_, Terminals>, id: u32, size: Size) {
    terminals.send(id, Frame::Resize(size));
}

#[tauri::command]
pub fn terminal_ack(terminals: State<'_, Terminals>, id: u32) {
    if let Some(viewer) = terminals.viewers().get(&id) {
        viewer.acknowledge();
    }
}

#[tauri::command]
pub fn terminal_close(terminals: State<'_, Terminals>, id: u32) {
    terminals.viewers().remove(&id);
}
