//! A project's own commands: finding them in its files, and telling one that cannot run from one that fails.

mod find;

pub use find::{Found, find};

/// What shells and tools print when the command itself is wrong.
const MISTAKES: [&str; 22] = [
    "Syntax error",
    "syntax error",
    "Missing script",
    "Unknown command",
    "unknown command",
    "could not determine executable",
    "Could not read package.json",
    "ERR_PNPM_NO_SCRIPT",
    "ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL",
    "Couldn't find a script named",
    "error Command \"",
    "Script not found",
    "no such command",
    "error: unexpected argument",
    "could not find `Cargo.toml`",
    "No rule to make target",
    "Failed to spawn",
    "Command not found",
    "file or directory not found",
    "unrecognized arguments",
    "can't open file",
    ": No module named",
];
/// The shell's, for a program that cannot be executed and for one that is not found.
const SHELL_CODES: [i32; 2] = [126, 127];

/// A task's change can cause the same, so this must be confirmed on files that no agent has touched.
pub fn cannot_run(exit_code: Option<i32>, log: &str) -> bool {
    // Node and sh name a script that is missing, and Python's errors about imports start with their class.
    let is_missing_script = |line: &str| {
        line.starts_with("Could not find '") || (line.starts_with("sh: ") && line.contains("annot open"))
    };
    let is_mistake = |line: &str| {
        !line.contains("ModuleNotFoundError")
            && (MISTAKES.iter().any(|mark| line.contains(mark)) || is_missing_script(line))
    };
    let lacks_main = log.contains("MODULE_NOT_FOUND") && log.contains("requireStack: []");
    exit_code.is_some_and(|code| {
        code != 0 && (SHELL_CODES.contains(&code) || lacks_main || log.lines().any(is_mistake))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_command_is_told_from_a_failing_one() {
        for (code, log) in [
            (127, "sh: 3: nmp: not found"),
            (1, "npm error Missing script: \"tets\""),
            (101, "error: no such command: `tset`"),
            (2, "make: *** No rule to make target 'tets'.  Stop."),
            (1, "/usr/bin/python3: No module named pytets"),
            (2, "sh: 0: cannot open chek.sh: No such file"),
        ] {
            assert!(cannot_run(Some(code), log), "{log}");
        }
        for log in [
            "AssertionError: 1 !== 2",
            "ModuleNotFoundError: No module named 'x'",
            "SyntaxError: Unexpected token",
        ] {
            assert!(!cannot_run(Some(1), log), "{log}");
        }
        assert!(!cannot_run(None, "Unknown command") && !cannot_run(Some(0), "Unknown command"));
    }
}
