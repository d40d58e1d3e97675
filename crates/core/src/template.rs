//! Instruction templates. Only the names given are placeholders; every other brace is text,
//! and what is filled in is never read again.

/// What an agent should read first, of those that a project has at its top.
const GUIDES: [&str; 4] = ["CLAUDE.md", "AGENTS.md", "docs", "doc"];

/// The instruction for a plan when the user has given none. `names` are those at the top of the project.
pub fn default_for(names: &[String]) -> String {
    let guides: Vec<_> = GUIDES
        .into_iter()
        .filter(|guide| names.iter().any(|name| name == guide))
        .map(
            |guide| {
                if guide.ends_with(".md") { guide.to_owned() } else { format!("what applies in {guide}/") }
            },
        )
        .collect();
    let reading = match guides.split_last() {
        None => String::new(),
        Some((only, [])) => format!("First read {only}. "),
        Some((last, others)) => format!("First read {} and {last}. ", others.join(", ")),
    };
    format!(
        "Implement the plan below, from {{path}}. {reading}Where it leaves open something that a user would notice, and \
         I have not answered that yet, ask me.\n\n\
         Work by red/green TDD: write a test, see it fail, then write the code that makes it pass. Never weaken or \
         remove a test to get it to pass. If you cannot do the task properly, you may give up: report that you failed, \
         and say why.\n\n{{plan}}"
    )
}

pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{') {
        filled.push_str(before);
        let known = values
            .iter()
            .find_map(|(name, value)| Some((*value, after.strip_prefix(name)?.strip_prefix('}')?)));
        let (text, next) = known.unwrap_or(("{", after));
        filled.push_str(text);
        rest = next;
    }
    filled + rest
}

/// Fills a plan's template. One with no `{plan}` gets the text appended, because the
/// file may be uncommitted and so absent from the task's worktree.
pub fn for_plan(template: &str, title: &str, path: &str, plan: &str) -> String {
    let values = [("title", title), ("path", path), ("plan", plan)];
    if template.contains("{plan}") {
        fill(template, &values)
    } else {
        format!("{}\n\n{plan}", fill(template, &values).trim_end())
    }
}

/// Replaces each path of `moved`, where it stands as a path of its own, with where it really is.
pub fn move_paths(text: &str, moved: &[(String, String)]) -> String {
    let is_inner = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let mut result = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let is_start =
            !text[..text.len() - rest.len()].ends_with(|c: char| is_inner(c) || "./~@".contains(c));
        let found = moved.iter().filter(|(from, _)| is_start && !from.is_empty()).find_map(|(from, to)| {
            Some((to, rest.strip_prefix(from).filter(|after| !after.starts_with(is_inner))?))
        });
        match found {
            Some((to, after)) => {
                result += to;
                rest = after;
            }
            None => {
                result.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_in_the_template_are_filled() {
        let prompt = for_plan("{{title}} {x} {plan} {", "T", "p.md", "use {path} and $HOME");
        assert_eq!(prompt, "{T} {x} use {path} and $HOME {");
    }

    #[test]
    fn the_default_names_only_the_guides_that_exist() {
        let default =
            |names: &[&str]| default_for(&names.iter().map(|name| name.to_string()).collect::<Vec<_>>());
        assert!(
            default(&["docs", "AGENTS.md", "CLAUDE.md"])
                .contains("read CLAUDE.md, AGENTS.md and what applies in docs/.")
        );
        assert!(default(&["AGENTS.md", "src"]).contains("First read AGENTS.md. Where"));
        assert!(!default(&["src"]).contains("read"));
    }

    #[test]
    fn only_a_whole_path_is_moved() {
        let moved = move_paths(
            "Put /shared/a in (/shared). Not src/shared, /shared-x",
            &[("/shared".into(), "/d/shared".into())],
        );
        assert_eq!(moved, "Put /d/shared/a in (/d/shared). Not src/shared, /shared-x");
    }

    #[test]
    fn the_plan_is_never_left_out() {
        assert_eq!(for_plan("Do {path}\n", "T", "p.md", "text"), "Do p.md\n\ntext");
    }
}
