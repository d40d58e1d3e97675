//! Reads the answers that a dialog offers from the screen. This never decides *whether* a
//! dialog is open; only the program's own reports do.

#[derive(Debug, PartialEq)]
pub struct Choice {
    pub label: String,
    pub keys: Vec<String>,
}

/// The last list on the screen that counts up from 1.
pub fn numbered(screen: &str) -> Vec<Choice> {
    let mut choices = Vec::new();
    let recent: Vec<_> = screen.lines().rev().take(40).collect();
    for line in recent.into_iter().rev() {
        let line = line.trim_matches(|c: char| c.is_whitespace() || "│┃|❯›>●○".contains(c));
        let Some((number, label)) = line.split_once(". ").or(line.split_once(") ")) else { continue };
        if number == "1" {
            choices.clear();
        }
        if number.len() == 1 && number.parse() == Ok(choices.len() + 1) {
            // A description may follow in a second column.
            let label = label.trim().split("  ").next().unwrap_or(label).to_owned();
            choices.push(Choice { label, keys: vec![number.to_owned()] });
        }
    }
    if choices.len() > 1 { choices } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_menu_is_the_dialog() {
        let screen =
            "1. old\n2. list\n3. here\nProceed?\n│ ❯ 1. Yes      │\n│   2. No (esc) │\nEsc to cancel";
        let labels: Vec<_> = numbered(screen).into_iter().map(|choice| choice.label).collect();
        assert_eq!(labels, ["Yes", "No (esc)"]);
        assert_eq!(numbered("1. A lone step"), []);
    }
}
