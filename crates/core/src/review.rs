//! What a reviewer should look at less, and more.

use crate::{Error, Result, text};

const LOCK_FILES: [&str; 4] = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum"];
const GENERATED_ENDINGS: [&str; 9] =
    [".lock", ".lockb", ".min.js", ".min.css", ".map", ".snap", ".pb.go", "_pb2.py", ".g.dart"];
const TEST_OPENINGS: [&str; 14] = [
    "#[test]",
    "#[tokio::test",
    "def test_",
    "async def test_",
    "func Test",
    "@Test",
    "[Fact]",
    "[Test]",
    "it(",
    "test(",
    "it.each",
    "test.each",
    "it \"",
    "it '",
];

/// Judged by name. A repository can say otherwise with `linguist-generated` in `.gitattributes`.
pub fn looks_generated(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_marked = path.split(['/', '.', '_']).any(|word| word == "generated");
    is_marked || LOCK_FILES.contains(&name) || GENERATED_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub fn is_test_file(path: &str) -> bool {
    let is_marked =
        path.split(['/', '.', '_', '-']).any(|word| matches!(word, "test" | "tests" | "spec" | "specs"));
    is_marked || path.contains("Test.") || path.contains("Tests.")
}

/// How many tests a file declares, in the common languages' usual words. A skipped test is not counted.
pub fn count_tests(source: &str) -> u32 {
    source
        .lines()
        .filter(|line| TEST_OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening)))
        .count() as u32
}

/// Of a file that may be attached to a report. SVG and HTML may not, since they can hold scripts.
pub fn media_type(name: &str) -> Result<&'static str> {
    let extension = name.rsplit_once('.').filter(|_| !name.contains(['/', '\0'])).unwrap_or_default().1;
    Ok(match extension.to_lowercase().as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "mp4" => "video/mp4",
        "webm" => "video/webm",
        _ => {
            let message = format!("`{}` is not an image or a recording", text::one_line(name, 100));
            return Err(Error::invalid(message, "Attach PNG, JPEG, GIF, WebP, MP4 or WebM files."));
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_told_apart_by_name() {
        assert!(
            ["Cargo.lock", "ui/package-lock.json", "src/api/generated.ts", "a.min.js"]
                .map(looks_generated)
                .iter()
                .all(|is| *is)
        );
        assert!(!looks_generated("src/lock.rs") && !looks_generated("src/regenerated.rs"));
        assert!(
            ["tests/a.py", "a.test.ts", "a_test.go", "__tests__/a.js", "UserTest.java"]
                .map(is_test_file)
                .iter()
                .all(|is| *is)
        );
        assert!(!is_test_file("src/latest.rs"));
    }

    #[test]
    fn only_tests_that_run_are_counted() {
        assert_eq!(
            count_tests("test('a', f)\n  it(\"b\", f)\ntest.skip('c', f)\n// test('d')\nsubmit(x)"),
            2
        );
    }
}
