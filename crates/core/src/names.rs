//! Turns any title into a name that is safe as a branch, as a folder and on a command line.

use std::collections::HashSet;

const LONGEST: usize = 48;

/// The text as lower-case ASCII words.
pub fn words(text: &str) -> Vec<String> {
    let ascii = deunicode::deunicode(text).to_ascii_lowercase();
    ascii
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Lower-case ASCII words joined by hyphens; never empty.
pub fn slug(title: &str) -> String {
    let mut slug = String::new();
    for word in words(title) {
        if !slug.is_empty() {
            if slug.len() + 1 + word.len() > LONGEST {
                break;
            }
            slug.push('-');
        }
        slug.push_str(&word[..word.len().min(LONGEST)]);
    }
    if slug.is_empty() { "task".to_owned() } else { slug }
}

/// Whether it can be a type's, a pipeline's or a pool's name, and so a file's.
pub fn is_plain(name: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    (1..=80).contains(&name.len()) && !name.starts_with(['.', '-']) && name.chars().all(allowed)
}

/// `name`, or the first of `name-2`, `name-3`… that is not taken.
pub fn unique(name: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while taken(&candidate) {
        number += 1;
        candidate = format!("{name}-{number}");
    }
    candidate
}

/// The names that git could not give a new branch, on any file system: each branch, and each folder of them.
pub struct Branches(HashSet<String>);

impl Branches {
    pub fn of(branches: &[String]) -> Self {
        let folders = |branch: &String| {
            let ends = branch.match_indices('/').map(|(at, _)| at).chain([branch.len()]);
            ends.map(|end| branch[..end].to_ascii_lowercase()).collect::<Vec<_>>()
        };
        Self(branches.iter().flat_map(folders).collect())
    }

    pub fn clash_with(&self, name: &str) -> bool {
        self.0.contains(&name.to_ascii_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_title_gives_a_plain_name() {
        assert_eq!(slug("1.9 Export to CSV"), "1-9-export-to-csv");
        assert_eq!(slug("Crème brûlée"), "creme-brulee");
        assert_eq!(slug("Привет"), "privet");
        assert_eq!(slug("--force ../x.lock @{"), "force-x-lock");
        assert_eq!(slug("?!"), "task");
        assert_eq!(slug(&"x".repeat(300)).len(), LONGEST);
    }

    #[test]
    fn a_taken_name_gets_a_number() {
        assert_eq!(unique("fix", |name| ["fix", "fix-2"].contains(&name)), "fix-3");
    }
}
