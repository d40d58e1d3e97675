//! A CSV of issues, as Jira, Linear, GitLab and spreadsheets save one. It is an export, so Coppice never edits it.

use std::collections::{HashMap, HashSet};

use super::{Item, place, priority, quoted, status, title};
use crate::names;
use crate::plan::Status;
use crate::plan::front_matter::key;

/// The names of each column that is read, the surest first.
const TITLE: &str = "summary title name task taskname subject issue story";
const ID: &str = "issuekey key identifier id iid issueid taskid number";
const TEXT: &str = "description details body notes acceptancecriteria customfieldacceptancecriteria";
const STATUS: &str = "status state";
const PRIORITY: &str = "priority";
const AFTER: &str = "inwardissuelinkblocks blockedby dependson dependencies after";
const BEFORE: &str = "outwardissuelinkblocks blocks blocking";
const PARENT: &str = "parentkey parentissue parent parentid parentiid";
const KNOWN: [&str; 8] = [TITLE, ID, TEXT, STATUS, PRIORITY, AFTER, BEFORE, PARENT];
/// How far down the header may be.
const MOST_ABOVE: usize = 20;

struct Row {
    line: u64,
    cells: Vec<String>,
}

struct Header(Vec<String>);

impl Header {
    fn of(row: &Row) -> Self {
        Self(row.cells.iter().map(|cell| key(cell)).collect())
    }

    fn has(&self, names: &str) -> bool {
        names.split(' ').any(|name| self.0.iter().any(|own| own == name))
    }

    /// Jira repeats a column for each of its values.
    fn all<'a>(&self, row: &'a Row, names: &str) -> Vec<&'a str> {
        let named = |name| self.0.iter().zip(&row.cells).filter(move |(own, _)| *own == name);
        names
            .split(' ')
            .flat_map(named)
            .map(|(_, cell)| cell.as_str())
            .filter(|cell| !cell.is_empty())
            .collect()
    }

    /// From the surest of the columns that the table has.
    fn first<'a>(&self, row: &'a Row, names: &str) -> &'a str {
        let name = names.split(' ').find(|name| self.has(name));
        name.and_then(|name| self.all(row, name).first().copied()).unwrap_or_default()
    }

    fn ids(&self, row: &Row, names: &str) -> Vec<String> {
        let ids = self.all(row, names).into_iter().flat_map(|cell| cell.split([',', ';', ' ', '\n']));
        ids.filter(|id| id.contains(|c: char| c.is_ascii_digit())).map(str::to_owned).collect()
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| Row {
        line: record.position().map_or(0, csv::Position::line),
        cells: record.iter().map(|cell| cell.trim().to_owned()).collect(),
    };
    reader.into_records().flatten().map(row).filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

/// The separator and the row with which the most columns are known.
fn find_header(text: &str) -> Option<(u8, usize)> {
    let mut best = None;
    for separator in *b",;\t|" {
        for (index, header) in rows(text, separator).take(MOST_ABOVE).map(|row| Header::of(&row)).enumerate()
        {
            let known = KNOWN.iter().filter(|names| header.has(names)).count();
            if header.has(TITLE) && best.is_none_or(|(most, _)| (known, header.0.len()) > most) {
                best = Some(((known, header.0.len()), (separator, index)));
            }
        }
    }
    best.map(|(_, found)| found)
}

pub(super) fn read(file: &str, text: &str) -> Result<Vec<Item>, String> {
    let (separator, above) =
        find_header(text).ok_or("it has no header row with a column called Title or Summary")?;
    // A quote that is never closed takes in all that follows it.
    if let Some(last) = rows(&format!("{text}\nend"), separator).last().filter(|last| last.cells != ["end"]) {
        return Err(format!("a quote in the row on line {} is never closed", last.line));
    }
    let mut rows = rows(text, separator).skip(above);
    let header = rows.next().map(|row| Header::of(&row)).ok_or("it is empty")?;
    let rows: Vec<_> = rows.filter(|row| Header::of(row).0 != header.0).collect();
    let mut items = Vec::new();
    let mut taken = HashSet::new();
    // Jira names a parent by its number, and not by its key.
    let mut by_number = HashMap::new();
    let mut blockers = HashMap::<_, Vec<_>>::new();
    for row in &rows {
        let line = row.line;
        if row.cells.iter().skip(header.0.len()).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "the row on line {line} has more cells than the header; put a cell that holds the separator in quotes"
            ));
        }
        let (given, summary) = (header.first(row, ID), header.first(row, TITLE));
        // A total or a remark below the table has one or two cells.
        let is_remark = header.0.len() > 2
            && [TEXT, STATUS, PRIORITY].iter().all(|names| header.first(row, names).is_empty());
        if is_remark && (summary.is_empty() || (given.is_empty() && header.has(ID))) {
            continue;
        } else if summary.is_empty() {
            return Err(format!("the row on line {line} has no title"));
        } else if row.cells.len()
            < header
                .0
                .iter()
                .rposition(|name| STATUS.split(' ').any(|known| known == name))
                .map_or(0, |at| at + 1)
        {
            return Err(format!("the row on line {line} ends before its status"));
        }
        let id = if given.is_empty() { names::words(summary).join("-") } else { given.into() };
        if !taken.insert(id.clone()) {
            return Err(format!("the row on line {line} has the same id or title as an earlier one: {id}"));
        }
        by_number.insert(header.first(row, "issueid"), id.clone());
        for other in header.ids(row, BEFORE) {
            blockers.entry(other).or_default().push(id.clone());
        }
        let title = title(given, summary);
        items.push(Item {
            place: place(file, &id),
            text: quoted(
                &format!("an issue from {file}"),
                &format!("# {title}\n\n{}", header.all(row, TEXT).join("\n\n")),
            ),
            // Jira's statuses are the team's own, and each belongs to one of three categories.
            status: match status(header.first(row, STATUS)) {
                Status::Unclear(_)
                    if header.has("statuscategory")
                        && header.first(row, "statuscategory") != "In Progress" =>
                {
                    status(header.first(row, "statuscategory"))
                }
                own => own,
            },
            after: header.ids(row, AFTER),
            parent: Some(header.first(row, PARENT)).filter(|parent| !parent.is_empty()).map(str::to_owned),
            tag: None,
            priority: priority(header.first(row, PRIORITY)),
            title,
            id,
        });
    }
    for item in &mut items {
        item.after.extend(blockers.remove(&item.id).unwrap_or_default());
        item.parent =
            item.parent.take().map(|parent| by_number.get(parent.as_str()).cloned().unwrap_or(parent));
    }
    Ok(items)
}
