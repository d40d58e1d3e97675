//! Has the user change a text in their own editor.

use coppice_api::{Error, Result};

/// Editors choose their mode by the file's `name`.
pub async fn edit(name: &str, text: &str) -> Result<String> {
    let failed = |cause| Error::storage("run the editor", cause);
    let folder = tempfile::tempdir().map_err(failed)?;
    let file = folder.path().join(name);
    std::fs::write(&file, text).map_err(failed)?;
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|editor| !editor.is_empty()));
    let editor = editor.unwrap_or_else(|| "vi".into());
    let mut command = tokio::process::Command::new("/bin/sh");
    if !command
        .args(["-c", &format!("{editor} \"$1\""), "sh"])
        .arg(&file)
        .status()
        .await
        .map_err(failed)?
        .success()
    {
        return Err(Error::invalid(
            format!("The editor `{editor}` failed"),
            "Set EDITOR, or give the text as an option.",
        ));
    }
    crate::input::text(&file)
}
