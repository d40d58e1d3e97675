//! Turns the items of one backlog into plans that name each other exactly.

use std::collections::{HashMap, HashSet};

use super::Item;
use crate::plan::{Dependency, Kind, Plan, Status};

/// An item that has parts does not run. Its parts wait for what it waits for, and what waits for it waits for them.
pub fn link(items: &[Item]) -> Vec<Plan> {
    let by_id: HashMap<_, _> = items.iter().map(|item| (item.id.as_str(), item)).collect();
    let mut parts = HashMap::<_, Vec<_>>::new();
    for item in items {
        if let Some(parent) = item.parent.as_deref().filter(|parent| *parent != item.id) {
            parts.entry(parent).or_default().push(item.id.as_str());
        }
    }
    let plan = |item: &Item| {
        let mut seen = HashSet::from([item.id.as_str()]);
        let mut wanted: Vec<_> = item.after.iter().map(String::as_str).collect();
        let mut above = item;
        while let Some(parent) =
            above.parent.as_deref().and_then(|id| by_id.get(id)).filter(|parent| seen.insert(&parent.id))
        {
            // An epic is often said to wait for its own parts.
            let is_own_part =
                |id: &&str| by_id.get(id).is_some_and(|other| other.parent.as_ref() == Some(&parent.id));
            wanted.extend(parent.after.iter().map(String::as_str).filter(|id| !is_own_part(id)));
            above = parent;
        }
        let mut dependencies = Vec::new();
        while let Some(id) = wanted.pop() {
            match (by_id.get(id), parts.get(id)) {
                _ if !seen.insert(id) => {}
                (Some(other), _) if other.status == Status::Done => {}
                (_, Some(parts)) => {
                    let is_wanted = |id: &&&str| by_id[**id].status != Status::Cancelled;
                    wanted.extend(parts.iter().filter(is_wanted));
                }
                (Some(other), None) => {
                    dependencies.push(Dependency { text: other.place.clone(), kind: Kind::Plan })
                }
                (None, None) => dependencies.push(Dependency { text: id.into(), kind: Kind::Absent }),
            }
        }
        dependencies.reverse();
        let is_parent =
            parts.contains_key(item.id.as_str()) && !matches!(item.status, Status::Done | Status::Cancelled);
        Plan {
            title: item.title.clone(),
            text: item.text.clone(),
            id: Some(item.id.clone()),
            status: if is_parent { Status::Parent } else { item.status.clone() },
            dependencies,
            ..Plan::default()
        }
    };
    items.iter().map(plan).collect()
}
