//! Tells the files that lie beside plans from the plans.

use super::front_matter::FrontMatter;
use crate::names;

/// These are never plans, whatever their number.
const NEVER: &str = "readme,claude,agents,gemini,copilot instructions,contributing,license,licence,code of conduct,\
    template,plan template,task template,template plan,findings";
/// These are plans only when numbered, as `1.4-notes.md` may be.
const UNLESS_NUMBERED: &str = "index,overview,summary,roadmap,status,progress,changelog,backlog,conventions,glossary,\
    ideas,research,decisions,learnings,lessons learned,retrospective,retro,scratch,scratchpad,toc,example,plans,\
    notes,note,meeting notes,design notes,research notes,review notes,implementation notes,session notes,my notes,\
    notes meeting,minutes,handoff,context";

/// Whether a file's name, without its extension, or its front matter says that it is no plan.
pub(super) fn is_note(stem: &str, front: &FrontMatter) -> bool {
    let (numbers, words): (Vec<_>, Vec<_>) =
        names::words(stem).into_iter().partition(|word| word.chars().all(|c| c.is_ascii_digit()));
    let is_in = |list: &str, name: &str| list.split(',').any(|known| known == name);
    let name = words.join(" ");
    let is_dated =
        numbers.first().is_some_and(|first| matches!(first.len(), 4 | 8) && first.starts_with("20"));
    let is_numbered = !is_dated && numbers.iter().any(|number| number.contains(|c| c != '0'));
    let is_variant =
        stem.split('.').skip(1).any(|part| part == "template") || stem.to_lowercase().starts_with("readme.");
    let kind = front.text("type").or(front.text("kind")).unwrap_or_default().to_lowercase();
    stem.starts_with('_')
        || is_variant
        || (name.starts_with("review ") && name.ends_with(" feedback"))
        || is_in(NEVER, &name)
        || (!is_numbered && is_in(UNLESS_NUMBERED, &name))
        || is_in("note,notes,template,index,reference,meeting", &kind)
        || front.is_true("template")
}

/// Among files that are numbered, `ARCHITECTURE.md` is no plan.
pub(super) fn stands_out(file: &str) -> bool {
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    stem.contains(char::is_uppercase)
        && !stem.contains(|c: char| c.is_lowercase() || c.is_ascii_digit())
        && !stem.contains("PLAN")
}
