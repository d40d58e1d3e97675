//! Reads the menu at the bottom of a screen. A program's own reports decide whether a dialog is
//! open; this only says what the dialog offers, or warns that typing may not be safe.

/// A menu further up than this many lines of text has been answered already.
const FOOTER_LINES: usize = 8;
const QUESTION_LINES: usize = 6;

#[derive(Debug, Default, PartialEq)]
pub struct Menu {
    /// The lines just above it.
    pub question: String,
    pub choices: Vec<Choice>,
}

#[derive(Debug, PartialEq)]
pub struct Choice {
    pub label: String,
    pub keys: Vec<String>,
}

impl Choice {
    /// An answer that is typed as a line.
    pub fn typed(line: &str) -> Self {
        Self { label: line.into(), keys: vec![coppice_core::text::one_line(line, 2000), "\r".into()] }
    }
}

impl Menu {
    /// The choice that allows this one thing, and nothing later. The CLIs all put it first.
    pub fn allowing(&self) -> Option<&Choice> {
        self.choices.first().filter(|choice| choice.label.starts_with("Yes") || choice.label == "Allow once")
    }

    pub fn refusing(&self) -> Option<&Choice> {
        self.choices.iter().find(|choice| coppice_core::permission::refusal(&choice.label).is_some())
    }
}

/// Whether two readings of the lines above a menu are of one question. A resize rewraps them, so one may reach further up.
pub fn is_same_question(left: &str, right: &str) -> bool {
    let [left, right] =
        [left, right].map(|text| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>());
    left.ends_with(&right) || right.ends_with(&left)
}

/// For a program that reports nothing and is quiet: its last line, if that looks like a prompt.
pub fn prompt(screen: &str) -> Option<Menu> {
    let line = screen.lines().map(str::trim).rfind(|line| !line.is_empty())?;
    let letters: String = line.to_lowercase().chars().filter(|c| c.is_alphabetic() || *c == '/').collect();
    let offered = ["yes/no", "y/n"].into_iter().find(|choices| letters.contains(choices));
    let labels = offered.into_iter().flat_map(|choices| choices.split('/'));
    let choices = labels.map(Choice::typed).collect();
    (offered.is_some() || line.ends_with(['?', ':'])).then(|| Menu { question: line.into(), choices })
}

/// What a dialog says between the line that is ruled above it and its `menu`.
pub fn words_below_rule(screen: &str, menu: &Menu) -> Option<String> {
    let (above, _) = screen.rsplit_once(&menu.choices.first()?.label)?;
    let (above, _) = above.rsplit_once('\n')?;
    let (_, words) = above.rsplit_once("──")?;
    let lines: Vec<_> = words.trim().lines().map(str::trim).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    /// The number chooses, with no Enter.
    Number,
    NumberAndEnter,
    ArrowsAndEnter,
}

fn recent(screen: &str) -> Vec<&str> {
    let unboxed =
        screen.lines().map(|line| line.trim_matches(|c: char| c.is_whitespace() || "│┃╭╮╰╯─".contains(c)));
    let mut lines: Vec<_> = unboxed.filter(|line| !line.is_empty()).rev().take(40).collect();
    lines.reverse();
    lines
}

/// The last list that counts up from 1. With a `pointer`, one of its lines must start with that.
pub fn numbered(screen: &str, pointer: Option<char>, keys: Keys) -> Option<Menu> {
    let lines = recent(screen);
    let mut items = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let item = line.trim_start_matches(|c: char| c == ' ' || "❯›>●○".contains(c));
        let Some((number, label)) = item.split_once(". ").or(item.split_once(") ")) else { continue };
        if number == "1" {
            items.clear();
        }
        if number.len() == 1 && number.parse() == Ok(items.len() + 1) {
            // A description may follow in a second column.
            items.push((at, label.trim().split("  ").next().unwrap_or(label)));
        }
    }
    let pointed =
        items.iter().position(|(at, _)| pointer.is_none_or(|pointer| lines[*at].starts_with(pointer)))?;
    menu(&lines, &items, pointed, keys)
}

/// A list with no numbers: the paragraph just above `footer`, if the screen ends with that.
pub fn pointed(screen: &str, pointer: char, footer: &str) -> Option<Menu> {
    let (above, _) = screen.rsplit_once(footer).filter(|(_, below)| below.trim().lines().count() <= 1)?;
    let count = above.trim_end().rsplit("\n\n").next()?.lines().count();
    let lines = recent(above);
    let first = lines.len().checked_sub(count)?;
    let items: Vec<_> =
        (first..lines.len()).map(|at| (at, lines[at].trim_start_matches([pointer, ' ']))).collect();
    menu(
        &lines,
        &items,
        items.iter().position(|(at, _)| lines[*at].starts_with(pointer))?,
        Keys::ArrowsAndEnter,
    )
}

fn menu(lines: &[&str], items: &[(usize, &str)], pointed: usize, keys: Keys) -> Option<Menu> {
    let [(first, _), .., (last, _)] = items else { return None };
    let choice = |(index, (_, label)): (usize, &(usize, &str))| {
        let arrows = std::iter::repeat_n(
            if index < pointed { "\x1b[A" } else { "\x1b[B" }.to_owned(),
            index.abs_diff(pointed),
        );
        let mut presses =
            if keys == Keys::ArrowsAndEnter { arrows.collect() } else { vec![(index + 1).to_string()] };
        presses.extend((keys != Keys::Number).then(|| "\r".into()));
        Choice { label: (*label).into(), keys: presses }
    };
    let question = lines[first.saturating_sub(QUESTION_LINES)..*first].join("\n");
    (lines.len() - last <= FOOTER_LINES)
        .then(|| Menu { question, choices: items.iter().enumerate().map(choice).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offered(menu: Option<Menu>) -> Vec<(String, String)> {
        menu.unwrap_or_default()
            .choices
            .into_iter()
            .map(|choice| (choice.label, choice.keys.concat()))
            .collect()
    }

    #[test]
    fn the_last_list_is_the_menu() {
        let screen =
            "1. old\n2. list\n3. here\nProceed?\n│   1. Yes      │\n│ ❯ 2. No (esc) │\nEsc to cancel";
        assert_eq!(
            offered(numbered(screen, Some('❯'), Keys::Number)),
            [("Yes".into(), "1".into()), ("No (esc)".into(), "2".into())]
        );
        assert_eq!(offered(numbered(screen, Some('❯'), Keys::ArrowsAndEnter))[0].1, "\x1b[A\r");
        assert!(numbered(screen, None, Keys::Number).unwrap().question.ends_with("Proceed?"));
    }

    #[test]
    fn a_list_in_a_reply_or_a_prompt_is_not_a_menu() {
        assert_eq!(numbered("● 1. First\n  2. Second\n❯", Some('❯'), Keys::Number), None);
        assert_eq!(pointed("❯ line one\n  line two\n\n● Running", '❯', "enter to confirm"), None);
    }

    #[test]
    fn a_question_is_the_same_after_a_resize_and_not_on_the_next_tab() {
        assert!(is_same_question("Earlier words\nDelete old rows?", "Delete old\nrows?"));
        assert!(!is_same_question("Tabs\nAdd a column?", "Tabs\nDelete old rows?"));
    }

    #[test]
    fn a_quiet_programs_last_line_may_be_a_prompt() {
        for (line, choices) in [
            ("Overwrite it? [Y/n]", "y n"),
            ("Go on (y/N) >", "y n"),
            ("Add it? (Y)es/(N)o [Yes]:", "yes no"),
            ("Which file?", ""),
        ] {
            let labels: Vec<_> = offered(prompt(&format!("Started\n{line} \n\n")))
                .into_iter()
                .map(|(label, _)| label)
                .collect();
            assert_eq!(labels.join(" "), choices);
            assert_eq!(prompt(line).unwrap().question, line);
        }
        assert_eq!(prompt("Really?\nRunning 40 tests"), None);
    }

    #[test]
    fn a_dialogs_words_are_those_between_its_rule_and_its_menu() {
        let words = |screen| words_below_rule(screen, &pointed(screen, '❯', "enter").unwrap());
        let dialog = "● Yes, done.\n─────\n  Switch?\n\n  It is faster.\n\n  ❯ Yes\n    No\n\n  enter";
        assert_eq!(words(dialog).as_deref(), Some("Switch?\n\nIt is faster."));
        assert_eq!(words("─────\n\n  ❯ Yes\n    No\n\n  enter"), None);
    }

    #[test]
    fn a_list_without_numbers_is_chosen_from_with_arrows() {
        let screen = " Trust?\n\n ❯ No, exit\n   Yes\n\n enter to confirm · esc to cancel";
        assert_eq!(
            offered(pointed(screen, '❯', "enter to confirm")),
            [("No, exit".into(), "\r".into()), ("Yes".into(), "\x1b[B\r".into())]
        );
    }
}
