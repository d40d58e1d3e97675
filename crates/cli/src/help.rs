//! The list of verbs in `coppice --help`. clap would print them all under one heading.

use clap::Command;

/// Each heading and its verbs, in the order in which they are printed.
const GROUPS: &[(&str, &[&str])] = &[
    ("Everyday commands", &["init", "run", "answer", "list", "review"]),
    ("Start tasks in other ways", &["new", "spawn", "pipeline", "call", "share", "catalog"]),
    ("Watch tasks", &["show", "attach", "read", "log", "wait", "web"]),
    ("Talk to agents", &["inbox", "send", "deliver", "dismiss", "decisions", "allowed"]),
    (
        "Review and merge",
        &["diff", "comment", "viewed", "request-changes", "approve", "conflicts", "judge", "revert"],
    ),
    (
        "Change, stop and restart tasks",
        &["edit", "queue", "start", "stop", "resume", "finish", "close", "restore", "redo", "adopt"],
    ),
    (
        "Set up and maintain",
        &["demo", "doctor", "config", "trust", "setup", "projects", "disk", "engine", "completions"],
    ),
    ("For agents and other programs", &["report", "ask", "mcp", "skill", "serve", "bridge"]),
];

pub fn with_groups(command: Command) -> Command {
    let heading = command.get_styles().get_header();
    let groups = groups(&command);
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}

fn groups(command: &Command) -> String {
    let heading = command.get_styles().get_header();
    let literal = command.get_styles().get_literal();
    let width = grouped_names().map(str::len).max().unwrap_or(0);
    let mut text = String::new();
    for (title, names) in GROUPS {
        text += &format!("{heading}{title}:{heading:#}\n");
        for verb in names.iter().filter_map(|name| command.find_subcommand(name)) {
            text += &format!("  {literal}{:width$}{literal:#}  {}\n", verb.get_name(), summary(verb));
        }
        text += "\n";
    }
    text
}

fn grouped_names() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|(_, names)| names.iter().copied())
}

/// The first sentence of a verb's description. Its own help has the rest.
fn summary(verb: &Command) -> String {
    let about = verb.get_about().map(ToString::to_string).unwrap_or_default();
    about.split_once(". ").map_or(about.as_str(), |(first, _)| first).to_owned()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::Cli;

    #[test]
    fn every_verb_is_in_exactly_one_group() {
        let command = Cli::command();
        let mut verbs: Vec<_> =
            command.get_subcommands().filter(|verb| !verb.is_hide_set()).map(Command::get_name).collect();
        let mut grouped: Vec<_> = grouped_names().collect();
        verbs.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, verbs, "GROUPS must name each verb that is not hidden, once");
    }

    #[test]
    fn every_verb_has_a_summary_that_fits_in_80_columns() {
        let list = anstream::adapter::strip_str(&groups(&Cli::command())).to_string();
        let unfit: Vec<_> =
            list.lines().filter(|line| line.chars().count() > 80 || line.ends_with(' ')).collect();
        assert!(unfit.is_empty(), "Open each description with a short sentence: {unfit:#?}");
    }
}
