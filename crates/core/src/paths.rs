//! Finds a folder's path inside other text, such as a variable's value, and points it elsewhere.

/// What may stand between two paths, or around one.
const DELIMITERS: [char; 12] = [':', ';', ',', '=', ' ', '"', '\'', '\n', '\r', '\t', '(', '?'];

/// `text` with `to` in place of each path that is `from` or starts with it. `/app` is found in `-I/app/lib` and
/// in `sqlite:////app/db`, and not in `/srv/app`, `/app-two` or `http://app/`.
pub fn redirect(text: &str, from: &str, to: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices(from).filter(|_| from.len() > 1) {
        let before = text[..at].rsplit(DELIMITERS).next().unwrap_or_default();
        let stem = before.trim_end_matches('/');
        let is_start = before.len() - stem.len() != 1
            && (stem.is_empty() || (stem.starts_with(['-', '#']) && !stem.contains('/')));
        let after = &text[at + from.len()..];
        if is_start && (after.is_empty() || after.starts_with('/') || after.starts_with(DELIMITERS)) {
            result += &text[copied..at];
            result += to;
            copied = at + from.len();
        }
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_in_the_folder_are_redirected() {
        for (text, expected) in [
            ("/app", "/new"),
            ("/app/.venv/bin:/usr/bin:/app", "/new/.venv/bin:/usr/bin:/new"),
            ("-I/app/include --require=/app/x.js", "-I/new/include --require=/new/x.js"),
            ("#!/app/.venv/bin/python\n", "#!/new/.venv/bin/python\n"),
            ("sqlite:////app/db file:///app/a", "sqlite:////new/db file:///new/a"),
            ("{'shop': '/app/src'}", "{'shop': '/new/src'}"),
        ] {
            assert_eq!(redirect(text, "/app", "/new"), expected);
        }
        for text in ["/srv/app", "/app-two", "/apple", "http://app/", "http://host/app", "./app", "me/app"] {
            assert_eq!(redirect(text, "/app", "/new"), text);
        }
    }
}
