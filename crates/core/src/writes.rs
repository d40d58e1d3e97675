//! Whether two tasks' declared `writes` could name the same file. When in doubt, they could.

/// A pattern as the folders and names before its first wildcard, and whether the last is cut short.
fn fixed(pattern: &str) -> (String, bool) {
    let pattern = pattern.trim().replace('\\', "/").to_lowercase();
    let wildcard = pattern.find(['*', '?', '[', '{']);
    let start = &pattern[..wildcard.unwrap_or(pattern.len())];
    let mut names = Vec::new();
    for name in start.split('/').filter(|name| !matches!(*name, "" | ".")) {
        match name {
            ".." => names.truncate(names.len().saturating_sub(1)),
            name => names.push(name),
        }
    }
    (names.join("/"), wildcard.is_some() && !start.ends_with('/'))
}

fn covers((outer, is_cut): &(String, bool), inner: &str) -> bool {
    inner
        .strip_prefix(outer)
        .is_some_and(|rest| *is_cut || outer.is_empty() || rest.is_empty() || rest.starts_with('/'))
}

/// A pattern of `left` that overlaps one of `right`.
pub fn overlap<'a>(left: &'a [String], right: &[String]) -> Option<&'a str> {
    let right: Vec<_> = right.iter().map(|pattern| fixed(pattern)).collect();
    let overlaps = |pattern: &&String| {
        let own = fixed(pattern);
        right.iter().any(|other| covers(&own, &other.0) || covers(other, &own.0))
    };
    left.iter().find(overlaps).map(String::as_str)
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_overlap_by_folder_and_by_wildcard() {
        let overlap = |left: &str, right: &str| super::overlap(&[left.into()], &[right.into()]).is_some();
        for (left, right) in [
            ("src", "./src/a.rs"),
            ("src/*.rs", "src/a.rs"),
            ("src/a*", "src/ab/c"),
            ("**/*.md", "docs"),
            ("Src\\A.rs", "src/a.rs"),
            ("x/../src/", "src/a"),
            (".", "a"),
            ("src/{a,b}.rs", "src/b.rs"),
            ("{src,lib}/a.rs", "lib/a.rs"),
            ("src/[id]/a.rs", "src/[id]/a.rs"),
            ("src/[id]/a.rs", "src/[id]"),
        ] {
            assert!(overlap(left, right) && overlap(right, left), "{left} {right}");
        }
        for (left, right) in [("src", "src2/a"), ("src/a.rs", "src/b.rs"), ("src/*", "src-old/x")] {
            assert!(!overlap(left, right) && !overlap(right, left), "{left} {right}");
        }
    }
}
