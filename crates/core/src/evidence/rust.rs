//! Separates a Rust file's inline tests from its code. It goes by rustfmt's layout: an item at the top of a file
//! starts in column one, and so does its closing brace.

pub struct Parts {
    pub code: String,
    pub tests: String,
}

fn marks_a_test(line: &str) -> bool {
    ["#[cfg(test)]", "#[cfg(all(test,", "#[test]", "#[tokio::test"].iter().any(|mark| line.starts_with(mark))
}

pub fn split(source: &str) -> Parts {
    let mut parts = Parts { code: String::new(), tests: String::new() };
    let mut attributes = String::new();
    let mut is_in_test = false;
    let mut is_in_raw_string = false;
    for line in source.split_inclusive('\n') {
        // They belong to the item that follows.
        if !is_in_test && !marks_a_test(line) && (line.starts_with("#[") || line.starts_with("///")) {
            attributes += line;
            continue;
        }
        is_in_test |= marks_a_test(line) && !is_in_raw_string;
        let part = if is_in_test { &mut parts.tests } else { &mut parts.code };
        *part += &std::mem::take(&mut attributes);
        *part += line;

        let is_at_top = !is_in_raw_string && !line.starts_with([' ', '\t', '/']);
        if is_at_top && (line.starts_with('}') || line.trim_end().ends_with([';', '}'])) {
            is_in_test = false;
        }
        let (opened, closed) = (line.rfind("r#\"").map(|at| at + 2), line.rfind("\"#"));
        if opened.is_some() || closed.is_some() {
            is_in_raw_string = opened >= closed;
        }
    }
    parts.code += &attributes;
    parts
}

/// The code of one version with the tests of another.
pub fn join(code: &Parts, tests: &Parts) -> String {
    format!("{}\n\n{}", code.code.trim_end(), tests.tests)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_declarations_and_bare_tests_are_taken_out() {
        let module = "#[allow(unused)]\n#[cfg(test)]\nmod tests {\n    const A: &str = r#\"\n}\n\"#;\n    fn a() {\n    }\n}\n";
        let declaration = "#[cfg(test)]\nmod more;\n";
        let bare = "#[test]\n#[should_panic]\nfn b() {\n    panic!();\n}\n";
        let parts = split(&format!("{declaration}#[inline]\nfn one() {{\n}}\n{module}fn two() {{}}\n{bare}"));
        assert_eq!(parts.code, "#[inline]\nfn one() {\n}\nfn two() {}\n");
        assert_eq!(parts.tests, format!("{declaration}{module}{bare}"));
    }
}
