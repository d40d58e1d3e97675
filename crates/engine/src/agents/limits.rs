//! Reads a vendor's limit, and when it resets, from the error that a CLI shows for it.

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan, ZonedDateTime};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const RESETS: [&str; 5] = ["resets ", "reset ", "try again at ", "try again in ", "try again on "];

fn has_any(error: &str, phrases: &[&str]) -> bool {
    let error = error.to_lowercase().replace(['_', '-'], " ");
    phrases.iter().any(|phrase| error.contains(phrase))
}

/// Whether an error is the kind that passes by itself.
pub fn is_rate_limit(error: &str) -> bool {
    let has_status =
        error.split(|c: char| !c.is_ascii_digit()).any(|number| number == "429" || number == "529");
    has_status
        || is_usage_limit(error)
        || has_any(error, &["rate limit", "too many requests", "resource exhausted", "overloaded"])
}

fn is_usage_limit(error: &str) -> bool {
    has_any(error, &["usage limit", "daily quota", "exhausted your", "limit reached"])
        || (has_any(error, &["hit your"]) && has_any(error, &["limit"]))
}

/// When the usage limit that `error` told of at `then` resets. `None` for any other error, or one that does not say.
pub fn resets_at(error: &str, then: &ZonedDateTime) -> Option<ZonedDateTime> {
    if !is_usage_limit(error) {
        return None;
    }
    let lower = error.to_ascii_lowercase();
    let stated = RESETS.iter().find_map(|words| {
        let rest = error[lower.find(words)? + words.len()..].lines().next()?;
        after_a_while(rest, then).or_else(|| at_a_time(rest, then))
    });
    stated.or_else(|| {
        // Google's daily quotas start again at midnight there.
        let there = then.in_tz("America/Los_Angeles").ok().filter(|_| lower.contains("daily quota"))?;
        there.tomorrow().and_then(|day| day.start_of_day()).ok()
    })
}

/// "after 3h2m1s", or "2 days 4 hours".
fn after_a_while(text: &str, then: &ZonedDateTime) -> Option<ZonedDateTime> {
    let text = text.trim_start_matches("after ").trim_start_matches("in ");
    let span: Span = text.split(". ").next()?.trim_end_matches(['.', ']', ')', '"', ' ']).parse().ok()?;
    then.checked_add(span).ok()
}

/// "4:23pm (Europe/Paris)", "Jan 2, 4pm" or "Jan 2nd, 2027 4:23 PM".
fn at_a_time(text: &str, then: &ZonedDateTime) -> Option<ZonedDateTime> {
    let named = text.split(['(', ')']).nth(1).and_then(|name| TimeZone::get(name).ok());
    let then = named.map_or(then.clone(), |zone| then.with_time_zone(zone));
    let text = text.to_lowercase().replace('\u{202f}', " ").replace(" am", "am").replace(" pm", "pm");
    let words: Vec<_> = text.split([' ', ',', '.']).filter(|word| !word.is_empty()).collect();
    let (place, time) = words.iter().enumerate().find_map(|(place, word)| Some((place, clock(word)?)))?;
    let month = words[..place].iter().enumerate().find_map(|(at, word)| {
        let number = MONTHS.iter().position(|month| word.starts_with(month))?;
        Some((at, number as i8 + 1))
    });
    let (date, period) = match month {
        Some((at, month)) => {
            let day = words[at + 1].trim_end_matches(char::is_alphabetic).parse().ok()?;
            (Date::new(then.year(), month, day).ok()?, 1.year())
        }
        None => (then.date(), 1.day()),
    };
    // The seconds are left out, so it has surely reset only when that minute is over.
    let first = date
        .to_datetime(time)
        .to_zoned_datetime(then.time_zone().clone())
        .ok()?
        .checked_add(1.minute())
        .ok()?;
    // One that has only just passed is not tomorrow's: the two clocks differ a little.
    if first.checked_add(10.minutes()).ok()? > then { Some(first) } else { first.checked_add(period).ok() }
}

fn clock(word: &str) -> Option<Time> {
    ["%I:%M%p", "%I%p", "%H:%M"].iter().find_map(|format| Time::strptime(format, word).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_clis_words_give_the_time_of_the_reset() {
        let then: ZonedDateTime = "2026-12-29T14:00:00[Europe/London]".parse().unwrap();
        for (error, expected) in [
            ("You've hit your limit · resets 4:23pm", Some("2026-12-29 16:24")),
            ("You've hit your limit · resets 2am (America/New_York)", Some("2026-12-30 07:01")),
            ("You've hit your session limit · resets 1:58pm (UTC)", Some("2026-12-29 13:59")),
            ("You've hit your weekly limit · resets Jan 2, 12pm (UTC)", Some("2027-01-02 12:01")),
            (
                "You’ve hit your usage limit. Upgrade (https://x) or try again at 2:27 AM.",
                Some("2026-12-30 02:28"),
            ),
            ("You've hit your usage limit. Try again at Jan 3rd, 2027 4:23 PM.", Some("2027-01-03 16:24")),
            ("You've hit your usage limit. Try again in 2 days 3 hours 4 minutes.", Some("2026-12-31 17:04")),
            (
                "You have exhausted your capacity. Your quota will reset after 3h2m1s.]",
                Some("2026-12-29 17:02"),
            ),
            ("Usage limit reached for pro.\nAccess resets at 6:05 PM GMT.", Some("2026-12-29 18:06")),
            ("[API Error: You have exhausted your daily quota on this model.]", Some("2026-12-30 08:00")),
            ("You've hit your usage limit. Try again later.", None),
            ("429 Too Many Requests: try again in 20s", None),
        ] {
            let found = resets_at(error, &then).map(|at| at.with_time_zone(then.time_zone().clone()));
            assert_eq!(found.map(|at| at.strftime("%F %R").to_string()).as_deref(), expected, "{error}");
            assert!(is_rate_limit(error), "{error}");
        }
        assert!(!is_rate_limit("The connection was reset at 4:23pm"));
    }
}
