//! Which conflicts Coppice may resolve without an agent.

/// A tool that writes a lock file from its manifests.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LockTool {
    pub command: &'static str,
    /// It resolves conflict markers itself, and so keeps the versions of both sides.
    pub reads_markers: bool,
}

const LOCK_TOOLS: [(&str, &str, bool); 9] = [
    ("package-lock.json", "npm install --package-lock-only --ignore-scripts --no-audit --no-fund", true),
    ("npm-shrinkwrap.json", "npm install --package-lock-only --ignore-scripts --no-audit --no-fund", true),
    ("pnpm-lock.yaml", "pnpm install --lockfile-only --ignore-scripts --no-frozen-lockfile", true),
    (
        "yarn.lock",
        "YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_ENABLE_SCRIPTS=false YARN_IGNORE_SCRIPTS=true yarn install",
        true,
    ),
    ("bun.lock", "bun install --lockfile-only --ignore-scripts", false),
    ("Cargo.lock", "cargo update --workspace", false),
    ("uv.lock", "uv lock", false),
    ("poetry.lock", "poetry lock", false),
    ("go.sum", "go mod tidy", false),
];

const PROSE_ENDINGS: [&str; 7] = ["md", "markdown", "rst", "adoc", "asciidoc", "org", "txt"];
const LIST_NAMES: [&str; 8] =
    ["changelog", "changes", "news", "history", "authors", "contributors", "thanks", "todo"];
/// These end in `.txt`, and are read by programs.
const NOT_PROSE: [&str; 4] = ["requirements", "constraints", "cmakelists", "robots"];

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn lock_tool(path: &str) -> Option<LockTool> {
    let (_, command, reads_markers) = LOCK_TOOLS.into_iter().find(|(name, ..)| *name == file_name(path))?;
    Some(LockTool { command, reads_markers })
}

/// Whether lines that both sides added at one place may simply both be kept. In code, only a check can tell.
pub fn may_keep_both(path: &str, has_check: bool) -> bool {
    is_prose(path) || (has_check && lock_tool(path).is_none() && !path.ends_with(".lock"))
}

/// Whether it is prose that has the name of a list, as a changelog has.
pub fn is_list(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    is_prose(path) && name.split('.').next().is_some_and(|stem| LIST_NAMES.contains(&stem))
}

fn is_prose(path: &str) -> bool {
    let path = path.to_lowercase();
    match file_name(&path).rsplit_once('.') {
        Some((_, "txt")) => !NOT_PROSE.iter().any(|word| path.contains(word)),
        Some((_, ending)) => PROSE_ENDINGS.contains(&ending),
        None => LIST_NAMES.contains(&file_name(&path)) || file_name(&path) == "readme",
    }
}

/// Whether two changes to a file, each from a text to a text, add and remove the same lines.
pub fn same_lines(left: [&str; 2], right: [&str; 2]) -> bool {
    // What the left adds and the right removes must equal what the right adds and the left removes.
    fn sorted<'a>(before: &'a str, after: &'a str) -> Vec<&'a str> {
        let mut lines: Vec<_> = before.lines().chain(after.lines()).collect();
        lines.sort_unstable();
        lines
    }
    sorted(left[0], right[1]) == sorted(right[0], left[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_prose_is_kept_without_a_check_and_a_lock_file_never() {
        for path in ["CHANGELOG.md", "docs/News.rst", "AUTHORS", "debian/changelog", "notes.txt"] {
            assert!(may_keep_both(path, false), "{path}");
        }
        for path in [
            "src/changelog.rs",
            "requirements-dev.txt",
            "requirements/base.txt",
            "CMakeLists.txt",
            "Makefile",
            ".gitignore",
        ] {
            assert!(!may_keep_both(path, false) && may_keep_both(path, true), "{path}");
        }
        for path in ["app/package-lock.json", "Gemfile.lock", "go.sum"] {
            assert!(!may_keep_both(path, true), "{path}");
        }
    }

    #[test]
    fn the_same_change_is_known_on_another_base() {
        assert!(same_lines(["a\n", "a\nb\n"], ["a\nc\n", "a\nb\nc\n"]));
        assert!(!same_lines(["a\n", "a\nb 1.0\n"], ["a\nc\n", "a\nb 1.1\nc\n"]));
        assert!(!same_lines(["a\n", "a\nb\n"], ["a\nc\n", "a\nb\n"]));
    }
}
