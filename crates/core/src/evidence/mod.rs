//! Evidence that a submission's tests test its change: they should fail without it, and the old ones should still pass.

pub mod rust;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::review::is_test_file;
use crate::{NewTests, OldTests};

/// Folders that hold what tests need.
const SUPPORT: [&str; 7] =
    ["fixtures", "__fixtures__", "__snapshots__", "__mocks__", "testdata", "e2e", "conftest.py"];

/// What compilers and test runners print when the tests could not even be loaded.
const BUILD_FAILURES: [&str; 10] = [
    "error: could not compile",
    "[build failed]",
    "error TS",
    "ERROR collecting",
    "ImportError while",
    "Failed to import test module",
    "ERR_MODULE_NOT_FOUND",
    "Cannot find module",
    "does not provide an export named",
    "Failed to resolve import",
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Evidence {
    pub new_tests: NewTests,
    pub old_tests: OldTests,
    /// The command that ran the tests.
    pub command: Option<String>,
    /// Why something is unknown.
    pub note: Option<String>,
    /// The verifications that have the output of each run.
    pub new_tests_run: Option<i64>,
    pub old_tests_run: Option<i64>,
}

/// Whether the file is a test, or belongs with them, by the words in its path.
pub fn is_test_path(path: &str) -> bool {
    let is_support = path.split('/').any(|name| SUPPORT.contains(&name));
    let is_prose = [".md", ".markdown", ".rst"].iter().any(|ending| path.ends_with(ending));
    is_support || (is_test_file(path) && !is_prose && !path.starts_with('.'))
}

pub fn is_build_failure(log: &str) -> bool {
    BUILD_FAILURES.iter().any(|mark| log.contains(mark))
}

/// Whether every line of `old` is still in `new`, in order.
pub fn only_adds(old: &[u8], new: &[u8]) -> bool {
    let mut lines = new.split(|byte| *byte == b'\n');
    old.split(|byte| *byte == b'\n')
        .filter(|line| !line.is_empty())
        .all(|line| lines.any(|other| other == line))
}

impl Evidence {
    /// One sentence for each of the two runs, and whether that is a reason for doubt.
    pub fn sentences(&self) -> Vec<(String, bool)> {
        let note = self.note.as_deref().unwrap_or_default();
        let new = match self.new_tests {
            NewTests::FailWithoutChange => "Its new tests fail without its change, and pass with it.".into(),
            NewTests::PassWithoutChange => "Its new tests pass without its change too.".into(),
            NewTests::DoNotBuild => {
                "Its new tests do not build without its change, which proves little.".into()
            }
            NewTests::None => "It adds no tests.".into(),
            NewTests::Unknown => {
                format!("Coppice could not tell whether its new tests need its change. {note}")
            }
        };
        let old = match self.old_tests {
            OldTests::Pass => Some("It changes or removes tests, and the old ones still pass.".into()),
            OldTests::Fail => Some("It changes or removes tests, and the old ones FAIL on its code.".into()),
            OldTests::Unchanged => None,
            OldTests::Unknown if self.new_tests == NewTests::Unknown => {
                Some("It changes or removes tests.".into())
            }
            OldTests::Unknown => Some(format!(
                "It changes or removes tests, and Coppice could not tell whether the old ones pass. {note}"
            )),
        };
        let old = old.map(|sentence| (sentence, self.old_tests != OldTests::Pass));
        [(new, self.new_tests != NewTests::FailWithoutChange)].into_iter().chain(old).collect()
    }

    /// What its author is told, where the project requires evidence.
    pub fn objection(&self) -> Option<&'static str> {
        match (self.old_tests, self.new_tests) {
            (OldTests::Fail, _) => {
                Some("It changes or removes tests, and those fail on its code as they were before.")
            }
            (_, NewTests::PassWithoutChange) => Some("Its new tests pass without its change too."),
            (_, NewTests::None) => Some("It adds no tests."),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_and_their_fixtures_are_told_by_whole_words() {
        for path in [
            "test/a.js",
            "a.test.ts",
            "tests/test_a.py",
            "conftest.py",
            "a_test.go",
            "src/__snapshots__/a.snap",
            "x/testdata/a.md",
        ] {
            assert!(is_test_path(path), "{path}");
        }
        for path in ["src/latest.js", "plans/add-tests.md", "specs/001/spec.md", ".github/workflows/test.yml"]
        {
            assert!(!is_test_path(path), "{path}");
        }
    }

    #[test]
    fn an_edited_line_is_more_than_an_addition() {
        assert!(only_adds(b"a\nb\n", b"a\nx\nb\ny\n"));
        assert!(!only_adds(b"a\nb\n", b"a\nb!\n") && !only_adds(b"a\nb\n", b"b\na\n"));
    }
}
