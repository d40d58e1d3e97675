//! What Coppice knows of a pull request on GitHub or a merge request on GitLab, and what it writes there.

use crate::plan::front_matter::key;
use crate::{Forge, text};

/// GitHub takes 65,536 characters.
const LONGEST_DESCRIPTION: usize = 60_000;
const ABOUT_THE_CHANGE: [&str; 7] =
    ["summary", "description", "what", "change", "overview", "purpose", "motivation"];
const ABOUT_TESTS: [&str; 3] = ["test", "verif", "validat"];

/// A repository on a forge.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Site {
    pub host: String,
    /// Such as `acme/shop`.
    pub path: String,
}

impl Site {
    /// From a remote's address, in any of git's spellings. A folder has none.
    pub fn of_remote(address: &str) -> Option<Self> {
        let (host, path) = match address.split_once("://") {
            Some((scheme, rest)) => {
                let (host, path) = rest.split_once('/')?;
                let host = host.rsplit('@').next()?;
                // The port of SSH is not that of the API.
                (if scheme.starts_with("http") { host } else { host.split(':').next()? }, path)
            }
            None => address.split_once(':').filter(|(host, _)| !host.contains('/'))?,
        };
        let path = path.trim_matches('/');
        let site = Self {
            host: host.rsplit('@').next()?.into(),
            path: path.strip_suffix(".git").unwrap_or(path).into(),
        };
        Some(site).filter(|site| !site.host.is_empty() && site.path.contains('/'))
    }

    /// From the address of a pull request or an issue, with its forge and its number.
    pub fn of_page(address: &str) -> Option<(Forge, Self, u64)> {
        let (start, number) = address.trim_end_matches('/').rsplit_once('/')?;
        let repository = start.rsplit_once('/')?.0;
        let forge = if repository.ends_with("/-") { Forge::Gitlab } else { Forge::Github };
        Some((forge, Self::of_remote(repository.trim_end_matches("/-"))?, number.parse().ok()?))
    }

    pub fn owner(&self) -> &str {
        self.path.split('/').next().unwrap_or_default()
    }

    pub fn is_same_repository(&self, other: &Self) -> bool {
        self.path.eq_ignore_ascii_case(&other.path)
    }
}

pub struct Description<'a> {
    pub summary: &'a str,
    /// The questions that the human answered, as a list.
    pub decisions: &'a str,
    /// A sentence each.
    pub evidence: &'a [String],
    pub closes: Option<&'a str>,
}

impl Description<'_> {
    /// Within the repository's template, of which nothing is removed and no box is ticked.
    pub fn within(&self, template: &str) -> String {
        let mut change = as_text(text::tail(self.summary.trim(), LONGEST_DESCRIPTION / 2));
        if !self.decisions.is_empty() {
            change += &format!(
                "\n\n**Decisions**\n\n{}",
                as_text(text::tail(self.decisions.trim(), LONGEST_DESCRIPTION / 4))
            );
        }
        change.extend(self.closes.map(|issue| format!("\n\nCloses {issue}")));
        let evidence: String =
            self.evidence.iter().map(|sentence| format!("- {}\n", text::one_line(sentence, 500))).collect();

        let mut lines: Vec<_> = template.lines().map(str::to_owned).collect();
        let mut put_under = |topics: &[&str], words: &str| {
            let is_about = |line: &&mut String| {
                let is_heading = line.starts_with('#') && !line.contains('\n');
                is_heading
                    && topics.iter().any(|topic| key(line).contains(topic))
                    && !key(line).starts_with("typeof")
            };
            let heading = lines.iter_mut().find(is_about).filter(|_| !words.trim().is_empty());
            heading.map(|heading| *heading += &format!("\n\n{}", words.trim())).is_some()
        };
        let mut parts = Vec::new();
        let has_evidence = put_under(&ABOUT_TESTS, &evidence) || evidence.is_empty();
        parts.extend((!put_under(&ABOUT_THE_CHANGE, &change)).then_some(change));
        parts.extend((!has_evidence).then(|| format!("**Evidence**\n\n{}", evidence.trim())));
        parts.push(lines.join("\n"));
        let description = parts.join("\n\n");
        description[..description.floor_char_boundary(LONGEST_DESCRIPTION)].trim().into()
    }
}

/// GitLab carries out a line such as `/merge`.
fn as_text(words: &str) -> String {
    let escape = |line: &str| match line.trim_start().strip_prefix('/') {
        Some(rest) if rest.starts_with(char::is_alphabetic) => line.replacen('/', "\\/", 1),
        _ => line.into(),
    };
    text::inert(words).lines().map(escape).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_gives_its_repository() {
        let site = Some(Site { host: "x.test".into(), path: "a/b/c".into() });
        for address in
            ["git@x.test:a/b/c.git", "ssh://git@x.test:2222/a/b/c", "https://me:key@x.test/a/b/c.git/"]
        {
            assert_eq!(Site::of_remote(address), site, "{address}");
        }
        assert_eq!(
            Site::of_page("https://x.test/a/b/c/-/merge_requests/7"),
            site.map(|site| (Forge::Gitlab, site, 7))
        );
        assert_eq!([Site::of_remote("/srv/a:b/c.git"), Site::of_remote("file:///srv/c.git")], [None, None]);
    }

    #[test]
    fn a_description_fills_the_template_and_gives_no_command() {
        let evidence = ["It passed.".to_owned()];
        let description = Description {
            summary: "Adds it.\n/merge",
            decisions: "",
            evidence: &evidence,
            closes: Some("#1"),
        };
        assert_eq!(description.within(""), "Adds it.\n\\/merge\n\nCloses #1\n\n**Evidence**\n\n- It passed.");
        assert_eq!(
            description.within(
                "## Type of change\n- [ ] Fix\n## What\n<!-- Say -->\n## How was it tested?\n/label ~new"
            ),
            "## Type of change\n- [ ] Fix\n## What\n\nAdds it.\n\\/merge\n\nCloses #1\n<!-- Say -->\n## How was it tested?\n\n- It passed.\n/label ~new"
        );
    }
}
