//! On macOS, Quit in the menu or the Dock ends the app without closing its window. AppKit first asks the app's
//! delegate, and Tauri's has no method for that question, so this gives it one.

#![allow(unsafe_code)]

use std::sync::OnceLock;

use objc2::runtime::{AnyObject, Imp, Sel};
use objc2::{class, ffi, msg_send, sel};
use tauri::{AppHandle, Manager};

use crate::quit;

/// The values of `NSApplicationTerminateReply`.
const CANCEL: usize = 0;
const NOW: usize = 1;

/// `kAEQuitReason`, which a request to quit has only if the user is logging out or the machine is shutting down.
const REASON: u32 = u32::from_be_bytes(*b"why?");

type ShouldTerminate = extern "C-unwind" fn(*mut AnyObject, Sel, *mut AnyObject) -> usize;

static APP: OnceLock<AppHandle> = OnceLock::new();

/// Call it on the main thread, once the event loop exists.
pub fn catch_quit(app: &AppHandle) {
    APP.get_or_init(|| app.clone());
    // SAFETY: these are AppKit's own methods, the delegate lasts as long as the event loop, and the type string
    // describes `ShouldTerminate`.
    let is_added = unsafe {
        let application: *mut AnyObject = msg_send![class!(NSApplication), sharedApplication];
        let delegate: *mut AnyObject = msg_send![application, delegate];
        let method = std::mem::transmute::<ShouldTerminate, Imp>(should_terminate);
        delegate.as_ref().is_some_and(|delegate| {
            let class = std::ptr::from_ref(delegate.class()).cast_mut();
            ffi::class_addMethod(class, sel!(applicationShouldTerminate:), method, c"Q@:@".as_ptr()).as_bool()
        })
    };
    if !is_added {
        eprintln!("Quit will not ask about open work, and will leave it running.");
    }
}

/// Cancelling would also cancel a logout. Otherwise the app ends itself, once the human has answered.
extern "C-unwind" fn should_terminate(_: *mut AnyObject, _: Sel, _: *mut AnyObject) -> usize {
    let Some(app) = APP.get().filter(|_| !is_logging_out()) else { return NOW };
    // The question is in the window, which may be hidden or in the Dock.
    let mut windows = app.webview_windows().into_values();
    let shown = app
        .show()
        .and_then(|()| windows.try_for_each(|window| window.unminimize().and_then(|()| window.set_focus())));
    if let Err(cause) = shown {
        eprintln!("Could not show the window: {cause}");
    }
    tauri::async_runtime::spawn(quit::requested(app.clone()));
    CANCEL
}

fn is_logging_out() -> bool {
    // SAFETY: these are Foundation's own methods, and the event, which may be missing, is checked before it is used.
    unsafe {
        let manager: *mut AnyObject = msg_send![class!(NSAppleEventManager), sharedAppleEventManager];
        let event: *mut AnyObject = msg_send![manager, currentAppleEvent];
        event.as_ref().is_some_and(|event| {
            let attribute: *mut AnyObject = msg_send![event, attributeDescriptorForKeyword: REASON];
            let parameter: *mut AnyObject = msg_send![event, paramDescriptorForKeyword: REASON];
            !attribute.is_null() || !parameter.is_null()
        })
    }
}
