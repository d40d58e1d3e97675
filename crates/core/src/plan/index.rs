//! A README's table of plans, which is where some people keep each plan's status.

use std::collections::HashMap;

use super::Status;
use super::front_matter::key;

/// By file name, or by the number that a file's name begins with.
#[derive(Default)]
pub struct Index(HashMap<String, Status>);

/// `007`, `1.2`, `1-2` or `13a`. A date is no plan's own.
fn number(text: &str) -> Option<String> {
    let mut words = text.trim_end_matches(".md").split(['-', '_', ' ', ']', ':']);
    let first = words.next()?.trim_end_matches('.');
    let is_dated = first.starts_with("20") && matches!(first.len(), 4 | 8) && !first.contains('.');
    let second = words.next().filter(|word| word.parse::<u32>().is_ok()).unwrap_or_default();
    (first.starts_with(|c: char| c.is_ascii_digit()) && !is_dated)
        .then(|| format!("{}-{second}", first.trim_start_matches('0')))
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
            let Some(column) = column else {
                column = cells.iter().position(|cell| key(cell) == "status");
                continue;
            };
            // A bar in an earlier cell moves the status to the right, and a remark may follow it.
            let mut verdicts = cells
                .iter()
                .skip(column)
                .map(|cell| Status::read(cell.split(['(', '—', ';']).next().unwrap_or(cell)));
            let status = verdicts.find(|status| !matches!(status, Status::Unclear(_))).unwrap_or_default();
            let file = |cell: &str| {
                cell.split([' ', '(', ')', '/', '`', ']'])
                    .find(|word| super::is_plan_file(word))
                    .map(str::to_owned)
            };
            // A title may mention some other file.
            let name = file(cells[0]).or_else(|| number(cells[0])).or_else(|| file(cells.get(1)?));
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
