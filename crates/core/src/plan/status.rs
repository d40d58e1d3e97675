//! Whether a plan is still to be done, by what it says of itself.

use super::front_matter::FrontMatter;
use super::outline::Outline;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Status {
    #[default]
    Ready,
    Done,
    Cancelled,
    Deferred,
    Draft,
    InReview,
    /// It has no status, and every one of its boxes is ticked.
    Ticked,
    /// It is made of other items of its backlog.
    Parent,
    /// These words could not be understood.
    Unclear(String),
}

const PHRASES: [(Status, &str); 6] = [
    (
        Status::Ready,
        "ready,todo,to do,open,new,pending,planned,planning,plan,proposed,approved,accepted,active,backlog,queued,next,\
         not started,not yet started,unstarted,not done,not complete,not completed,not implemented,not yet implemented,\
         incomplete,unfinished,in progress,inprogress,wip,doing,started,ongoing,underway,implementing,in development,\
         partial,partially,reopened,awaiting implementation,to be implemented,to be done,未着手,進行中,进行中,待办,未开始",
    ),
    (
        Status::Done,
        "done,complete,completed,finished,implemented,shipped,merged,landed,released,delivered,deployed,closed,resolved,\
         fixed,executed,verified,archived,完了,完成,已完成",
    ),
    (
        Status::Cancelled,
        "cancelled,canceled,abandoned,rejected,dropped,withdrawn,obsolete,superseded,deprecated,replaced,duplicate,declined,\
         skipped,invalid,wontfix,wontdo,wont fix,wont do,will not,not planned,已取消",
    ),
    (
        Status::Deferred,
        "deferred,postponed,on hold,hold,paused,parked,shelved,blocked,waiting,later,someday,future,icebox,suspended,保留",
    ),
    (Status::Draft, "draft,drafting,idea,stub,rfc,not ready,下書き,草稿"),
    (
        Status::InReview,
        "review,in review,under review,needs review,ready for review,pending review,awaiting review,for review",
    ),
];

/// They add nothing before a status, as in "fully implemented".
const FILLERS: [&str; 6] = ["status", "fully", "all", "100", "phases", "implementation"];

fn words(text: &str) -> Vec<String> {
    let plain = text.to_lowercase().replace(['\'', '’'], "");
    plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The status of the longest known phrase that `words` begin with, and how many words that is.
fn leading(words: &[String]) -> Option<(Status, usize)> {
    (1..=words.len().min(3)).rev().find_map(|length| {
        let phrase = words[..length].join(" ");
        let known = PHRASES.iter().find(|(_, phrases)| phrases.split(',').any(|known| known == phrase));
        known.map(|(status, _)| (status.clone(), length))
    })
}

impl Status {
    /// It goes by the first words. "Phase 1 complete" and "Done, but tests pending" are unclear.
    pub fn read(text: &str) -> Self {
        let unclear = || Self::Unclear(crate::text::one_line(text, 60));
        let all = words(text);
        let start = all.iter().position(|word| !FILLERS.contains(&word.as_str())).unwrap_or(all.len());
        let words = &all[start..];
        if words.is_empty() || words == ["x"] {
            return if text.contains(['✅', '✔', '✓', '☑']) || text.contains("100%") {
                Self::Done
            } else {
                unclear()
            };
        }
        let says = |phrases: &[&str]| {
            let sentence = format!(" {} ", words.join(" "));
            phrases.iter().any(|phrase| sentence.contains(&format!(" {phrase} ")))
        };
        let is_to_build =
            says(&["ready for implementation", "ready to implement", "awaiting implementation"]);
        match leading(words) {
            Some((Self::Done, _))
                if is_to_build
                    || says(&[
                        "except",
                        "partially",
                        "in progress",
                        "pending",
                        "remaining",
                        "todo",
                        "not started",
                    ]) =>
            {
                unclear()
            }
            Some((Self::Ready, length)) if words.get(length).is_some_and(|word| word == "and") => {
                leading(&words[length + 1..]).map_or(Self::Ready, |(status, _)| status)
            }
            Some((status, _)) => status,
            None if is_to_build => Self::Ready,
            None => unclear(),
        }
    }

    /// Front matter outranks the top of the text, which outranks the title, the file's name and its parts.
    pub(super) fn of(front: &FrontMatter, outline: &Outline, stem: &str) -> Self {
        let stated = ["status", "state", "metadata.status"].iter().find_map(|key| front.text(key));
        if ["supersededby", "replacedby"].iter().any(|key| front.text(key).is_some()) {
            return Self::Cancelled;
        }
        stated
            .map(|text| Self::read(&text))
            .or_else(|| from_flags(front))
            .or_else(|| from_header(outline))
            .or_else(|| outline.title().and_then(from_title))
            .or_else(|| from_name(stem))
            .or_else(|| from_parts(front, outline))
            .unwrap_or_default()
    }

    /// Of a folder called `done` or `archive`, say.
    pub fn of_folder(name: &str) -> Option<Self> {
        exactly(name).or((name.to_lowercase().trim_start_matches('_') == "archive").then_some(Self::Done))
    }
}

/// The status that is the whole of `text`, but for a date.
fn exactly(text: &str) -> Option<Status> {
    let mut words = words(text);
    words.retain(|word| !word.chars().all(|c| c.is_ascii_digit()));
    leading(&words).filter(|(_, length)| *length == words.len()).map(|(status, _)| status)
}

fn from_flags(front: &FrontMatter) -> Option<Status> {
    let is_dated = |key: &str| front.text(key).is_some_and(|text| text.starts_with("20") && text.len() >= 8);
    let keys =
        ["done", "complete", "completed", "completedat", "completedon", "completeddate", "implemented"];
    if keys.iter().any(|key| front.is_true(key) || is_dated(key)) {
        return Some(Status::Done);
    }
    ["draft", "cancelled", "canceled", "deferred", "archived"]
        .into_iter()
        .find(|key| front.is_true(key))
        .and_then(exactly)
}

pub(super) const KEYS: [&str; 6] =
    ["status", "planstatus", "currentstatus", "implementationstatus", "状态", "ステータス"];

fn from_header(outline: &Outline) -> Option<Status> {
    let fields = outline.fields(&KEYS);
    let stated = fields.iter().filter(|(line, _)| line.is_in_header).find_map(|(line, value)| {
        // Under a heading may come a list of fields, of which the status is one.
        if let Some((label, rest)) = value.split_once(':').filter(|_| line.heading.is_some()) {
            let name = super::front_matter::key(label);
            if KEYS.contains(&name.as_str()) || ["current", "state", "overall"].contains(&name.as_str()) {
                return Some(Status::read(rest));
            } else if exactly(label).is_none() && matches!(Status::read(value), Status::Unclear(_)) {
                return None;
            }
        }
        // What follows a heading may be a checklist or a story.
        let may_be_no_status = line.is_doubtful || (line.heading.is_some() && words(value).len() > 4);
        Some(Status::read(value)).filter(|status| !may_be_no_status || !matches!(status, Status::Unclear(_)))
    });
    let banner = || {
        let opening = outline.lines.iter().take(3).filter(|line| line.is_in_header && line.heading.is_none());
        opening
            .filter(|line| !line.is_item)
            .find_map(|line| exactly(line.text.split([':', '—', '(']).next()?))
    };
    stated.or_else(|| banner().filter(|status| !matches!(status, Status::Ready | Status::InReview)))
}

/// "[DONE] Export", "Export (cancelled)" or "Export ✅".
fn from_title(title: &str) -> Option<Status> {
    let bracketed = title.split(['[', '(']).skip(1).filter_map(|rest| rest.split([']', ')']).next());
    let ending = title
        .rsplit_once([':', '-', '–', '—'])
        .map(|(_, end)| end)
        .filter(|end| !end.contains(char::is_lowercase));
    let marked = bracketed.chain(ending).find_map(exactly).filter(|status| *status != Status::Ready);
    marked.or(title.contains(['✅', '✔']).then_some(Status::Done))
}

/// `export.done` or `DONE-export`, and not `mark-as-done`.
fn from_name(stem: &str) -> Option<Status> {
    let words: Vec<_> = stem.split(['-', '_', ' ', '.']).collect();
    let is_shouted = |word: &&str| !word.contains(char::is_lowercase) && stem.contains(char::is_lowercase);
    let ends = words.first().into_iter().chain(words.last()).copied().filter(is_shouted);
    let marked = ends.chain(stem.rsplit_once('.').map(|(_, ending)| ending)).find_map(exactly);
    marked.filter(|status| {
        matches!(status, Status::Done | Status::Cancelled | Status::Deferred | Status::Draft)
    })
}

/// A plan is done when each of its parts is, or when its last lines say so.
fn from_parts(front: &FrontMatter, outline: &Outline) -> Option<Status> {
    let todos: Vec<_> = front.list("todos.status").iter().map(|text| Status::read(text)).collect();
    if todos.contains(&Status::Done)
        && todos.iter().all(|status| matches!(status, Status::Done | Status::Cancelled))
    {
        return Some(Status::Done);
    }
    let fields = outline.fields(&KEYS);
    let are_done =
        fields.iter().all(|(line, value)| line.text.contains('S') && Status::read(value) == Status::Done);
    let is_at_end = |line| outline.lines.iter().rev().take(4).any(|last| std::ptr::eq(last, line));
    if are_done
        && outline.unticked == 0
        && fields.last().is_some_and(|(line, _)| fields.len() > 1 || is_at_end(*line))
    {
        return Some(Status::Done);
    }
    (outline.ticked > 0 && outline.unticked == 0).then_some(Status::Ticked)
}
