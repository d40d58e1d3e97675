//! A README's table of plans, which is where some people keep each plan's status.

use std::collections::HashMap;

use super::Status;
use super::front_matter::key;

/// By file name, or by the number that a file's name begins with.
#[derive(Default)]
pub struct Index(HashMap<String, Status>);

fn number(text: &str) -> Option<String> {
    let digits = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.trim_end_matches('.');
    (!digits.is_empty()).then(|| digits.trim_start_matches('0').to_owned())
}

impl Index {
    pub fn read(markdown: &str) -> Self {
        let mut found = HashMap::new();
        let mut column = None;
        for line in markdown.lines() {
            let Some(row) = line.trim().strip_prefix('|') else {
                column = None;
                continue;
            };
            let cells: Vec<_> =
                row.split('|').map(|cell| cell.trim_matches([' ', '*', '`', '[', '#'])).collect();
            let Some(status) = column.and_then(|column| cells.get(column)).copied().map(Status::read) else {
                column = cells.iter().position(|cell| key(cell) == "status");
                continue;
            };
            let mut words = cells.iter().take(2).flat_map(|cell| cell.split([' ', '(', ')', '/', '`', ']']));
            let name =
                words.find(|word| super::is_plan_file(word)).map(str::to_owned).or_else(|| number(cells[0]));
            // Rows that disagree are of different tables, and settle nothing.
            if let Some(name) = name {
                let known = found.entry(name).or_insert(status.clone());
                if *known != status {
                    *known = Status::Ready;
                }
            }
        }
        Self(found)
    }

    /// The status of the plan in this file, if the table says that it is not to be run.
    pub fn holds_back(&self, file: &str) -> Option<Status> {
        let listed = self.0.get(file).or_else(|| self.0.get(&number(file)?));
        listed.filter(|status| matches!(status, Status::Done | Status::Cancelled | Status::Deferred)).cloned()
    }
}
