//! The window. It hosts the engine when none is running, and is otherwise one more client of
//! the API: no rule lives here.

mod desktop;
mod engine;
mod hosts;
mod launch;
mod page;
mod platform;
mod quit;
mod terminal;

use std::process::ExitCode;
use std::sync::Arc;

use coppice_api::Home;
use tauri::webview::PageLoadEvent;
use tauri::{Manager, RunEvent, WebviewWindowBuilder, WindowEvent};

use crate::engine::Link;
use crate::launch::Launch;
use crate::terminal::Terminals;

const USAGE: &str =
    "Usage: coppice-app [PATH]\n\nOpens the Coppice window, on the repository at PATH if given.";

fn main() -> ExitCode {
    let path = std::env::args_os().nth(1);
    if path.as_ref().is_some_and(|path| path == "--help" || path == "-h") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    platform::prepare();
    let opened = platform::open_display()
        .and_then(|()| Home::find().map_err(|error| error.sentence()))
        .and_then(|home| run(Launch::new(&home, path), home).map_err(|cause| cause.to_string()));
    if let Err(message) = opened {
        eprintln!("Could not open the window: {message}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(launch: Launch, home: Home) -> tauri::Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(coppice_engine::STACK_BYTES)
        .build()?;
    tauri::async_runtime::set(runtime.handle().clone());
    let geometry = home.data().join("window-geometry.json");
    let link = Arc::new(Link::new(home));
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_window_state::Builder::new().with_filename(geometry.to_string_lossy()).build())
        .manage(link.clone())
        .manage(link.page.clone())
        .manage(launch)
        .manage(Terminals::default())
        .manage(quit::Asking::default())
        .setup(move |app| {
            platform::catch_quit(app.handle());
            tauri::async_runtime::spawn(async move { link.maintain().await });
            for window in &app.config().app.windows {
                // The page can approve work, so no other page may ever take its place.
                WebviewWindowBuilder::from_config(app, window)?
                    .on_navigation(|url| url.scheme() == "tauri")
                    .build()?;
            }
            Ok(())
        })
        .on_page_load(|webview, page| {
            if page.event() == PageLoadEvent::Started {
                webview.state::<Terminals>().close_all();
            }
        })
        .on_window_event(|window, event| match event {
            WindowEvent::CloseRequested { api, .. } => {
                api.prevent_close();
                tauri::async_runtime::spawn(quit::requested(window.app_handle().clone()));
            }
            // The human may have edited `config.toml` elsewhere.
            WindowEvent::Focused(true) => {
                let hosts = window.state::<Arc<Link>>().hosts.clone();
                tauri::async_runtime::spawn(async move { hosts.reload() });
            }
            _ => {}
        })
        .invoke_handler(tauri::generate_handler![
            engine::call,
            page::watch,
            launch::launch,
            launch::remember,
            desktop::pick_folder,
            desktop::open_link,
            desktop::set_title,
            desktop::notify,
            quit::request_quit,
            quit::quit,
            terminal::terminal_open,
            terminal::terminal_keys,
            terminal::terminal_resize,
            terminal::terminal_ack,
            terminal::terminal_close,
        ])
        .build(tauri::generate_context!())?
        .run(|app, event| {
            if let RunEvent::Exit = event {
                tauri::async_runtime::block_on(quit::unasked(app));
            }
        });
    Ok(())
}
