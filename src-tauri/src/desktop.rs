//! The few things that the page may ask of the desktop.

use std::path::PathBuf;

use coppice_api::{Error, ErrorCode, Result};
use tauri::{Url, Window};
use tauri_plugin_dialog::DialogExt;
use tauri_plugin_notification::NotificationExt;

#[tauri::command]
pub async fn pick_folder(window: Window, title: String, start: Option<PathBuf>) -> Option<PathBuf> {
    let mut dialog = window.dialog().file().set_parent(&window).set_title(title);
    if let Some(start) = start {
        dialog = dialog.set_directory(start);
    }
    let (picked, pick) = tokio::sync::oneshot::channel();
    dialog.pick_folder(|folder| drop(picked.send(folder)));
    pick.await.ok()??.into_path().ok()
}

#[tauri::command]
pub async fn open_link(url: String) -> Result<()> {
    tauri_plugin_opener::open_url(web_link(&url)?, None::<&str>).map_err(|cause| {
        let hint = "Copy the address into your browser.";
        Error::new(ErrorCode::Unsupported, format!("Could not open {url}: {cause}"), hint)
    })
}

/// Agents write the links, and any other scheme could start a program.
fn web_link(url: &str) -> Result<Url> {
    Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::invalid(format!("{url} is not a web address"), "Only http and https links are opened.")
    })
}

#[tauri::command]
pub fn set_title(window: Window, title: String) -> tauri::Result<()> {
    window.set_title(&title)
}

/// Says nothing to someone who is already looking. A desktop may have no notifications at all,
/// and the title's count still tells.
#[tauri::command]
pub fn notify(window: Window, title: String, body: String) {
    if window.is_focused().unwrap_or(false) {
        return;
    }
    let body = crate::platform::notification_body(body);
    let _ = window.notification().builder().title(title).body(body).show();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_links_are_opened() {
        assert!(web_link("https://example.com/a?b").is_ok());
        for url in ["file:///bin/sh", "javascript:alert(1)", "/bin/sh", "--help"] {
            assert!(web_link(url).is_err(), "{url}");
        }
    }
}
