//! Tells from a failed command's output that it was refused a write, and says how to allow it.

use std::path::{Path, PathBuf};

const REFUSALS: [&str; 5] =
    ["permission denied", "read-only file system", "operation not permitted", "eacces", "erofs"];

/// The last path on a line that is not writable. Shells put their own name first.
fn refused_path(line: &str, worktree: &Path, writable: &[PathBuf]) -> Option<PathBuf> {
    let quoted = line.split(['\'', '"', '`', '‘', '’']).skip(1).step_by(2);
    let words = line.split([' ', ':', ',', '(', ')', '\'', '"', '`']);
    let paths = words.chain(quoted).filter(|word| word.starts_with('/') || word.starts_with("../"));
    let is_closed = |path: &PathBuf| !writable.iter().any(|open| path.starts_with(open));
    paths
        .map(|path| coppice_git::files::destination(&worktree.join("any"), Path::new(path)))
        .filter(is_closed)
        .last()
}

/// What to add to the output of a command that failed because it uses Seatbelt itself.
pub fn nesting(output: &str) -> Option<&'static str> {
    coppice_platform::seatbelt::shows_nesting(output).then_some(
        "\n(This command starts a macOS sandbox of its own, and macOS allows none inside the one that Coppice runs it in. \
        Turn its own off, as with `swift build --disable-sandbox` or Chromium's `--no-sandbox`. Otherwise only the human \
        can let it run, in a task that has no sandbox: `coppice config project.unconfined true`.)",
    )
}

/// Empty if the output shows no refusal.
pub(super) fn explain(output: &str, worktree: &Path, writable: &[PathBuf]) -> String {
    if let Some(note) = nesting(output) {
        return note.into();
    }
    let lower = output.to_lowercase();
    if ["docker.sock", "podman.sock", "docker daemon"].iter().any(|sign| lower.contains(sign)) {
        return "\n(Coppice keeps unreviewed code from container engines, which can write anywhere. Only the human can agree to it for this project: `coppice config project.unconfined true`.)".into();
    }
    let is_refusal = |line: &&str| REFUSALS.iter().any(|sign| line.to_lowercase().contains(sign));
    let lines: Vec<_> = output.lines().filter(is_refusal).collect();
    let rule =
        "Coppice lets unreviewed code write only to its worktree, the temporary folder and package caches";
    match lines.iter().rev().find_map(|line| refused_path(line, worktree, writable)) {
        Some(path) => format!(
            "\n({rule}, and {} is none of those. Only the human can allow it, by adding its folder to `project.writable`.)",
            path.display()
        ),
        None if lines.is_empty() => String::new(),
        None => {
            format!("\n({rule}. If it needs another folder, the human can add that to `project.writable`.)")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sandbox_inside_ours_is_not_taken_for_a_refused_write() {
        let note =
            explain("/usr/bin/sandbox-exec: sandbox_apply: Operation not permitted", Path::new("/tree"), &[]);
        assert!(note.contains("--disable-sandbox") && !note.contains("project.writable"), "{note}");
    }

    #[test]
    fn the_refused_path_is_found_in_the_words_of_common_tools() {
        let writable = [PathBuf::from("/work/tree")];
        for (output, path) in [
            ("/bin/sh: 1: cannot create /home/me/x: Read-only file system", "/home/me/x"),
            ("/work/tree/check.sh: line 3: /home/me/x: Permission denied", "/home/me/x"),
            ("touch: cannot touch '/home/me/two words': Permission denied", "/home/me/two words"),
            ("Error: EROFS: read-only file system, open '/srv/x'", "/srv/x"),
            ("PermissionError: [Errno 13] Permission denied: '../x'", "/work/x"),
        ] {
            let note = explain(output, &writable[0], &writable);
            assert!(note.contains(&format!(", and {path} is none")), "{output}: {note}");
        }
        assert_eq!(explain("1 test failed in /home/me/x", &writable[0], &writable), "");
    }
}
