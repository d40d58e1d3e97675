//! Instruction templates. Only the names given are placeholders; every other brace is text,
//! and what is filled in is never read again.

pub const DEFAULT: &str = "Implement the plan below, from {path}.\n\n{plan}";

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_in_the_template_are_filled() {
        let prompt = for_plan("{{title}} {x} {plan} {", "T", "p.md", "use {path} and $HOME");
        assert_eq!(prompt, "{T} {x} use {path} and $HOME {");
    }

    #[test]
    fn the_plan_is_never_left_out() {
        assert_eq!(for_plan("Do {path}\n", "T", "p.md", "text"), "Do p.md\n\ntext");
    }
}
