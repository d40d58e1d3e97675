//! Resolves `after`: which task each name means, and that no task waits on itself.

use std::collections::HashMap;

use crate::{Error, Result, TaskId, names};

/// Something that can be named.
#[derive(Debug, Clone, Default)]
pub struct Node {
    /// `None` for a plan that has no task.
    pub id: Option<TaskId>,
    pub name: String,
    pub title: String,
    pub plan: Option<String>,
    /// The id that a plan gives itself.
    pub alias: Option<String>,
}

impl Node {
    /// Its names, in three ranks: the exact ones; the number that its file or title starts with; and the
    /// same after a word, as in "Phase 2" or `task-12`.
    fn keys(&self) -> [Vec<String>; 3] {
        let file = self.plan.as_deref().map(|path| path.rsplit('/').next().unwrap_or(path));
        let stem = file.map(|file| file.rsplit_once('.').map_or(file, |(stem, _)| stem));
        let id = self.id.as_ref().map(|id| id.0.as_str());
        let exact = [
            id,
            self.alias.as_deref(),
            Some(&*self.name),
            Some(&*self.title),
            self.plan.as_deref(),
            file,
            stem,
        ];
        let exact = exact.into_iter().flatten().map(key).filter(|key| !key.is_empty());
        let mut numbers = Vec::new();
        let mut labelled = Vec::new();
        for text in [stem, Some(&*self.title)].into_iter().flatten() {
            let rest = text.trim_start_matches(char::is_alphabetic).trim_start_matches([' ', '-', '_']);
            let number = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
            if !number.starts_with(|c: char| c.is_ascii_digit()) {
                continue;
            } else if rest.len() == text.len() {
                numbers.push(key(number));
            } else {
                labelled.extend([key(&text[..text.len() - rest.len() + number.len()]), key(number)]);
            }
        }
        [exact.collect(), numbers, labelled]
    }

    fn label(&self) -> &str {
        self.plan.as_deref().unwrap_or(&self.title)
    }
}

fn key(text: &str) -> String {
    let words = names::words(text);
    let unpadded = |word: &String| word.parse::<u64>().map_or(word.clone(), |number| number.to_string());
    words.iter().map(unpadded).collect::<Vec<_>>().join("-")
}

/// Finds nodes by any of their names.
pub struct Index([HashMap<String, Vec<usize>>; 6]);

impl Index {
    /// Among names of one rank, those of the nodes whose place `is_preferred` come first.
    pub fn new<'a>(nodes: impl Iterator<Item = &'a Node>, is_preferred: impl Fn(usize) -> bool) -> Self {
        let mut ranks: [HashMap<String, Vec<usize>>; 6] = Default::default();
        for (index, node) in nodes.enumerate() {
            for (rank, keys) in node.keys().into_iter().enumerate() {
                for key in keys {
                    let named = ranks[rank * 2 + usize::from(!is_preferred(index))].entry(key).or_default();
                    named.extend((named.last() != Some(&index)).then_some(index));
                }
            }
        }
        Self(ranks)
    }

    /// The places of the nodes that `name` fits best.
    pub fn find(&self, name: &str) -> &[usize] {
        let key = key(name);
        self.0.iter().find_map(|rank| rank.get(&key)).map_or(&[], Vec::as_slice)
    }
}

/// For each of the `new` tasks, the ids that its names stand for. New tasks outrank `known` ones.
pub fn resolve(new: &[(Node, Vec<String>)], known: &[Node]) -> Result<Vec<Vec<TaskId>>> {
    let nodes: Vec<_> = new.iter().map(|(node, _)| node).chain(known).collect();
    let index = Index::new(nodes.iter().copied(), |place| place < new.len());
    let find = |node: &Node, name: &String| match index.find(name) {
        [place] => Ok(*place),
        found => {
            let problem = if !found.is_empty() {
                "which names more than one task"
            } else {
                "which is not a known task or plan"
            };
            Err(Error::invalid(
                format!("{} comes after `{name}`, {problem}", node.label()),
                "Name a task's id or title, or a plan's file name or number.",
            ))
        }
    };
    let edges = new
        .iter()
        .map(|(node, after)| after.iter().map(|name| find(node, name)).collect())
        .collect::<Result<Vec<Vec<_>>>>()?;
    if let Some(cycle) = cycle(&edges) {
        let path: Vec<_> = cycle.iter().map(|index| nodes[*index].label()).collect();
        return Err(Error::invalid(
            format!("These wait on each other in a cycle: {}", path.join(" → ")),
            "Remove one of those dependencies.",
        ));
    }
    Ok(edges
        .iter()
        .map(|after| after.iter().filter_map(|index| nodes[*index].id.clone()).collect())
        .collect())
}

/// A depth-first search with its own stack, since a chain may be 10,000 long.
fn cycle(edges: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut finished = vec![false; edges.len()];
    let mut on_path = vec![false; edges.len()];
    for start in 0..edges.len() {
        let mut path = vec![start];
        while let Some(&at) = path.last() {
            on_path[at] = true;
            match edges[at].iter().find(|next| finished.get(**next) == Some(&false)) {
                Some(next) if on_path[*next] => {
                    return Some(path.into_iter().skip_while(|index| index != next).chain([*next]).collect());
                }
                Some(next) => path.push(*next),
                None => {
                    finished[at] = true;
                    on_path[at] = false;
                    path.pop();
                }
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(file: &str, after: &[&str]) -> (Node, Vec<String>) {
        let node = Node {
            id: Some(TaskId(format!("id{file}"))),
            plan: Some(format!("plans/{file}.md")),
            ..Node::default()
        };
        (node, after.iter().map(|name| name.to_string()).collect())
    }

    #[test]
    fn a_plan_is_named_by_its_file_or_its_number() {
        let new =
            [plan("1.1-a", &[]), plan("1.10-b", &[]), plan("02-c", &["1.1", "1.10-B.md"]), plan("d", &["2"])];
        let after = resolve(&new, &[]).unwrap();
        assert_eq!(after[2], [TaskId("id1.1-a".into()), TaskId("id1.10-b".into())]);
        assert_eq!(after[3], [TaskId("id02-c".into())]);
    }

    #[test]
    fn unknown_names_and_cycles_are_refused() {
        let refusal = |new: &[_]| resolve(new, &[]).unwrap_err().message;
        assert_eq!(
            refusal(&[plan("a", &["z"])]),
            "plans/a.md comes after `z`, which is not a known task or plan"
        );
        assert!(
            refusal(&[plan("a", &["b"]), plan("b", &["c"]), plan("c", &["b"])])
                .ends_with("plans/b.md → plans/c.md → plans/b.md")
        );
    }
}
