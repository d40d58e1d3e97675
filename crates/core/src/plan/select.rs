//! Decides which files of an import become tasks, what each of those waits for, and why the rest do not.

use super::dependencies::{Dependency, Kind};
use super::{Plan, Status, notes};
use crate::order::{Index, Node};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Found {
    /// The user named the file itself.
    Named,
    InFolder,
    /// It is an item of a backlog that was named.
    Listed,
    /// It is not being imported, and a plan that is may depend on it.
    Nearby,
}

pub struct Candidate<'a> {
    pub path: &'a str,
    pub plan: &'a Plan,
    pub found: Found,
    /// An earlier import made a task of it, which still stands.
    pub has_task: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Decision {
    /// Why it does not run. One that has a task already is left for the caller to explain.
    pub skip: Option<String>,
    /// Paths of plans, ids of tasks, and any name from `after` that is neither.
    pub after: Vec<String>,
    pub warnings: Vec<String>,
}

/// A decision for each candidate. `tasks` are the project's other tasks.
pub fn select(candidates: &[Candidate], tasks: &[Node]) -> Vec<Decision> {
    let in_folder = || candidates.iter().filter(|file| file.found == Found::InFolder);
    let numbered = in_folder().filter(|file| name(file.path).contains(|c: char| c.is_ascii_digit())).count();
    let are_numbered = numbered >= 2 && numbered * 2 > in_folder().count();
    let is_note = |file: &Candidate| {
        !matches!(file.found, Found::Named | Found::Listed)
            && (file.plan.is_note
                || (are_numbered && is_whole_file(file) && notes::stands_out(name(file.path))))
    };
    let mut decisions: Vec<_> = candidates.iter().map(|file| by_itself(file, is_note(file))).collect();

    let node = |file: &Candidate| Node {
        title: file.plan.title.clone(),
        plan: Some(file.path.into()),
        alias: file.plan.id.clone(),
        ..Node::default()
    };
    let files: Vec<_> = candidates.iter().map(node).collect();
    let is_near = |index: usize| candidates.get(index).is_some_and(|file| file.found != Found::Nearby);
    let index = Index::new(files.iter().chain(tasks), is_near);

    let mut dependants = vec![Vec::new(); candidates.len()];
    for (at, file) in
        candidates.iter().enumerate().filter(|(_, file)| file.found != Found::Nearby && !file.has_task)
    {
        for dependency in &file.plan.dependencies {
            let decision = &mut decisions[at];
            let matches =
                dependency.names().into_iter().map(|name| index.find(name)).find(|found| !found.is_empty());
            let &[other] = matches.unwrap_or_default() else {
                unresolved(decision, dependency, matches.is_some());
                continue;
            };
            match candidates.get(other) {
                None => {
                    decision.after.extend(tasks[other - candidates.len()].id.as_ref().map(|id| id.0.clone()))
                }
                Some(_) if other == at && dependency.kind != Kind::After => {}
                Some(needed) if needed.has_task => decision.after.push(needed.path.into()),
                Some(needed) if is_finished(needed) || is_note(needed) => {}
                Some(needed) => {
                    decision.after.push(needed.path.into());
                    dependants[other].push(at);
                }
            }
        }
    }

    let mut left_out: Vec<_> = (0..candidates.len()).filter(|at| decisions[*at].skip.is_some()).collect();
    while let Some(at) = left_out.pop() {
        for &dependant in &dependants[at] {
            if decisions[dependant].skip.is_none() {
                let why =
                    format!("it depends on {}, which is not done and is not being run", candidates[at].path);
                decisions[dependant].skip = Some(why);
                left_out.push(dependant);
            }
        }
    }
    decisions
}

fn is_whole_file(file: &Candidate) -> bool {
    super::place::Place::of(file.path).part.is_none()
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_finished(file: &Candidate) -> bool {
    let folder = file.path.rsplit('/').nth(1).filter(|_| file.found == Found::Nearby);
    let is_ticked = file.plan.status == Status::Ticked && file.found != Found::Named;
    file.plan.status == Status::Done || is_ticked || folder.and_then(Status::of_folder) == Some(Status::Done)
}

fn by_itself(file: &Candidate, is_note: bool) -> Decision {
    let mut decision = Decision::default();
    let doubt = match &file.plan.status {
        Status::Ticked => Some("every box in it is ticked".to_owned()),
        Status::Unclear(words) => Some(format!("its status “{words}” is not one that Coppice understands")),
        _ => None,
    };
    decision.skip = match &file.plan.status {
        _ if file.has_task => None,
        _ if file.found == Found::Nearby => Some("it was not named".into()),
        _ if is_note => Some("it looks like a note and not a plan; name the file to run it".into()),
        Status::Done => Some("marked as done".into()),
        Status::Cancelled => Some("marked as cancelled".into()),
        Status::Deferred => Some("marked as deferred or blocked".into()),
        Status::Draft => Some("marked as a draft".into()),
        Status::Parent if file.found != Found::Named => {
            Some("it is made of other items, which run instead; name it to run it".into())
        }
        Status::InReview => Some("marked as in review".into()),
        _ if file.found == Found::Named => {
            decision.warnings.extend(doubt);
            None
        }
        _ if file.found == Found::Listed => doubt.map(|doubt| format!("{doubt}; name it to run it")),
        _ => doubt.map(|doubt| format!("{doubt}; name the file to run it")),
    };
    decision
}

fn unresolved(decision: &mut Decision, dependency: &Dependency, is_ambiguous: bool) {
    let problem = if is_ambiguous { "names more than one plan" } else { "names no plan or task" };
    let said = format!("it depends on “{}”, which {problem}", text::one_line(&dependency.text, 60));
    match dependency.kind {
        Kind::After => {
            decision.after.push(dependency.text.clone());
            decision.warnings.push(format!("{said}, so the import will be refused"));
        }
        Kind::Plan => drop(decision.skip.get_or_insert(format!("{said}; correct or remove that"))),
        Kind::Unsure | Kind::Absent => {
            decision.warnings.push(format!("{said}, so it does not wait for that"))
        }
    }
}
