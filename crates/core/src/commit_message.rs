//! The messages that Coppice offers to a repository's commit-msg hook, the best first.
//!
//! It cannot know the hook's rules, so it offers the agent's own words first, and last a message in the
//! form of Conventional Commits, which is what most such hooks ask for.

use crate::text;

pub const TRAILER: &str = "Coppice-Task";

const WIDTH: usize = 72;
const LONGEST_SUBJECT: usize = 100;
const LONGEST_BODY: usize = 8000;
/// Of an agent's commits, the one whose type comes first here speaks for the task.
const TYPES: [&str; 11] =
    ["feat", "fix", "perf", "refactor", "revert", "build", "ci", "docs", "style", "test", "chore"];

pub struct Work<'a> {
    pub id: &'a str,
    pub title: &'a str,
    /// The address of the issue that it closes.
    pub closes: Option<&'a str>,
    /// What the agent said each time that it finished, the oldest first.
    pub reports: &'a [String],
    /// The message of its first submission, which was about the task and not about a later correction.
    pub first_message: Option<&'a str>,
    /// The messages of the commits on its branch, the oldest first.
    pub commits: &'a [String],
    /// There is more to it than those commits.
    pub has_uncommitted: bool,
}

impl Work<'_> {
    pub fn messages(&self) -> Vec<String> {
        let is_agents = |message: &&String| !message.contains(&format!("\n{TRAILER}: "));
        let commits: Vec<_> =
            self.commits.iter().filter(is_agents).map(|message| first_line(message)).collect();
        let reported: Vec<_> = self.reports.iter().map(|report| first_line(report)).collect();
        let mut typed: Vec<_> =
            commits.iter().chain(&reported).filter(|line| rank(line).is_some()).cloned().collect();
        typed.sort_by_key(|line| rank(line));

        let mut subjects: Vec<_> =
            self.first_message.map(first_line).into_iter().chain(typed.into_iter().take(2)).collect();
        // One commit among several describes only a part of the work.
        if self.commits.len() == 1 && !self.has_uncommitted {
            subjects.extend(commits.first().cloned());
        }
        subjects.push(self.title.to_owned());
        subjects.extend(commits.first().into_iter().chain(reported.first()).cloned());
        subjects.retain(|subject| !subject.is_empty() && subject.chars().count() <= LONGEST_SUBJECT);
        if subjects.is_empty() || self.title.chars().count() > WIDTH {
            subjects.push(shorten(self.title));
        }
        subjects.push(conventional(self.title));

        let full = subjects.iter().map(|subject| self.message(subject, &self.body(subject)));
        let bare = subjects.iter().map(|subject| self.message(subject, ""));
        let mut messages = Vec::new();
        for message in full.chain(bare) {
            if !messages.contains(&message) {
                messages.push(message);
            }
        }
        messages
    }

    /// For a commit that Coppice adds beside the task's own, whose accepted message was `accepted`.
    pub fn messages_saying(&self, subject: &str, body: &str, accepted: Option<&str>) -> Vec<String> {
        let typed = conventional(subject);
        let accepted = accepted.map(first_line);
        // The hook may not take `chore`, and has taken the label of the task's own commit.
        let label =
            accepted.as_deref().and_then(|line| Some((line.split_once(": ")?.0, typed.split_once(": ")?.1)));
        let relabelled = label.map(|(label, rest)| format!("{label}: {rest}"));
        let subjects =
            [subject.to_owned(), typed.clone()].into_iter().chain(relabelled).chain(accepted.clone());
        subjects.map(|subject| self.message(&subject, &wrap(body))).collect()
    }

    /// The human's own message, as they wrote it.
    pub fn signed(&self, message: &str) -> String {
        let message = text::inert(message.trim());
        if message.contains(&format!("\n{TRAILER}: ")) { message + "\n" } else { self.message(&message, "") }
    }

    fn body(&self, subject: &str) -> String {
        let mut parts = Vec::new();
        for report in self.reports {
            let report = text::inert(report.trim());
            let is_subject = first_line(&report) == subject;
            let rest =
                if is_subject { report.split_once('\n').unwrap_or_default().1.trim() } else { &report };
            if !rest.is_empty() && !parts.iter().any(|part| part == rest) {
                parts.push(rest.to_owned());
            }
        }
        let own = self.commits.iter().find(|message| first_line(message) == subject && parts.is_empty());
        parts.extend(own.and_then(|message| Some(text::inert(message.split_once('\n')?.1.trim()))));
        let body = parts.join("\n\n");
        wrap(&body[..body.floor_char_boundary(LONGEST_BODY)])
    }

    fn message(&self, subject: &str, body: &str) -> String {
        let trailer = format!("{TRAILER}: {}\n", self.id);
        let body = body.replace(&trailer[..trailer.len() - 1], "");
        let closing = self.closes.map(|issue| format!("Closes {issue}")).unwrap_or_default();
        [subject, body.trim(), &closing, &trailer]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

fn first_line(message: &str) -> String {
    text::one_line(message.trim().lines().next().unwrap_or_default(), 1000)
}

/// The place of its type, if it is in the form `type(scope): subject`.
fn rank(subject: &str) -> Option<usize> {
    let label = subject.split_once(": ")?.0.trim_end_matches('!');
    let kind = label.split_once('(').filter(|_| label.ends_with(')')).map_or(label, |(kind, _)| kind);
    TYPES.iter().position(|known| *known == kind)
}

fn wrap(body: &str) -> String {
    let options =
        textwrap::Options::new(WIDTH).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(body, options)
}

fn shorten(subject: &str) -> String {
    textwrap::wrap(subject, WIDTH)
        .first()
        .map_or("", |line| line.trim_end_matches(['.', ',', ':', '…', ' ']))
        .to_owned()
}

/// "1.9 Add CSV export" is "feat: add CSV export".
fn conventional(title: &str) -> String {
    let unnumbered = title.split_once(' ').filter(|(number, _)| !number.contains(char::is_alphabetic));
    let title = unnumbered.map_or(title, |(_, rest)| rest).trim_start_matches(['-', '–', '—', ' ']);
    if rank(title).is_some() {
        return shorten(title);
    }
    let (first, rest) = title.split_at(title.find(' ').unwrap_or(title.len()));
    let first = first.to_lowercase();
    let kind = match first.trim_end_matches(':') {
        "add" | "implement" | "create" | "support" | "allow" | "introduce" => "feat",
        "fix" | "correct" | "repair" => "fix",
        "document" | "docs" => "docs",
        "refactor" | "rename" | "extract" => "refactor",
        "test" => "test",
        "revert" => "revert",
        // A release tool acts on `feat` and `fix`, so neither is claimed without cause.
        _ => "chore",
    };
    shorten(&format!("{kind}: {first}{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(title: &str, reports: &[&str], commits: &[&str]) -> Vec<String> {
        let owned = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect::<Vec<_>>();
        Work {
            closes: None,
            id: "t1",
            title,
            first_message: None,
            reports: &owned(reports),
            commits: &owned(commits),
            has_uncommitted: false,
        }
        .messages()
    }

    #[test]
    fn the_subject_is_the_agents_where_it_speaks_for_the_task() {
        let subject = |reports, commits| first_line(&messages("1.9 Export", reports, commits)[0]);
        assert_eq!(
            subject(&["Done."], &["test: red", "feat(csv): export rows", "refactor: tidy"]),
            "feat(csv): export rows"
        );
        assert_eq!(subject(&["fix: keep the header\n\nIt was lost."], &[]), "fix: keep the header");
        assert_eq!(subject(&["Done."], &["Export rows as CSV"]), "Export rows as CSV");
        assert_eq!(subject(&["Done."], &["One", "Two"]), "1.9 Export");
        assert_eq!(subject(&[], &["chore: export\n\nCoppice-Task: t1\n"]), "1.9 Export");
    }

    #[test]
    fn a_later_round_does_not_take_over_the_subject() {
        let reports = ["Added the export.".to_owned(), "fix: the typo".to_owned()];
        let first_message = Some("1.9 Export\n\nAdded the export.");
        let work = Work {
            closes: None,
            id: "t1",
            title: "1.9 Export",
            first_message,
            reports: &reports,
            commits: &[],
            has_uncommitted: true,
        };
        assert_eq!(
            work.messages()[0],
            "1.9 Export\n\nAdded the export.\n\nfix: the typo\n\nCoppice-Task: t1\n"
        );
    }

    #[test]
    fn one_offer_always_meets_the_conventional_rules() {
        let report = format!("{} {}", "word ".repeat(60), "x".repeat(150));
        for title in ["1.9 CSV Export.", "Add login", &"Long title ".repeat(18), "日本語"] {
            let last = messages(title, &[&report], &[]).pop().unwrap();
            let subject = first_line(&last);
            assert!(rank(&subject).is_some() && !subject.ends_with('.'), "{subject}");
            assert!(!subject.split_once(": ").unwrap().1.starts_with(char::is_uppercase), "{subject}");
            assert!(last.lines().all(|line| line.chars().count() <= WIDTH), "{last}");
        }
    }

    #[test]
    fn the_body_is_wrapped_and_covers_every_round() {
        let message = &messages("Export", &[&"word ".repeat(20), "Fixed the typo."], &[])[0];
        let line = |words| "word ".repeat(words).trim().to_owned();
        assert_eq!(
            *message,
            format!("Export\n\n{}\n{}\n\nFixed the typo.\n\nCoppice-Task: t1\n", line(14), line(6))
        );
    }
}
