//! Merges three versions of a text file, line by line, in this process.

use git2::{MergeFileInput, MergeFileOptions};

/// No file has a line that opens with this many of one character.
const MARKER: usize = 61;

#[derive(Debug, PartialEq)]
pub(crate) enum Lines {
    Clean(Vec<u8>),
    /// Wherever the sides conflict, both only added lines. This has ours, and then theirs.
    BothAdded(Vec<u8>),
    Conflict,
}

pub(crate) fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Lines {
    let sides = [base, ours, theirs];
    if sides.iter().any(|side| side.contains(&0)) {
        return Lines::Conflict;
    }
    // Adding to a file that has no last line end also changes that line, and nobody means it to.
    let line_end: &[u8] = if base.windows(2).any(|pair| pair == b"\r\n") { b"\r\n" } else { b"\n" };
    let is_open = |side: &[u8]| !side.is_empty() && !side.ends_with(b"\n");
    let ended = sides.map(|side| if is_open(side) { [side, line_end].concat() } else { side.to_vec() });
    let inputs = ended.each_ref().map(|side| {
        let mut input = MergeFileInput::new();
        input.content(side);
        input
    });
    let mut options = MergeFileOptions::new();
    options.style_diff3(true).marker_size(MARKER as u16);
    let Ok(merged) = git2::merge_file(&inputs[0], &inputs[1], &inputs[2], Some(&mut options)) else {
        return Lines::Conflict;
    };
    let Some(mut kept) = without_markers(merged.content()) else { return Lines::Conflict };
    let is_left_open =
        if is_open(base) { is_open(ours) && is_open(theirs) } else { is_open(ours) || is_open(theirs) };
    if is_left_open && kept.ends_with(line_end) {
        kept.truncate(kept.len() - line_end.len());
    }
    if merged.is_automergeable() { Lines::Clean(kept) } else { Lines::BothAdded(kept) }
}

pub(crate) fn common_start(left: &[u8], right: &[u8]) -> Vec<u8> {
    let [left, right] = [left, right].map(|text| text.split_inclusive(|byte| *byte == b'\n'));
    left.zip(right).take_while(|(left, right)| left == right).flat_map(|(line, _)| line).copied().collect()
}

/// `None` if a conflict has lines of the base in it, which means that a side changed them.
fn without_markers(merged: &[u8]) -> Option<Vec<u8>> {
    let is_marker = |line: &[u8], sign: u8| line.starts_with(&[sign; MARKER]);
    let mut kept = Vec::new();
    let mut is_in_conflict = false;
    let mut lines = merged.split_inclusive(|byte| *byte == b'\n');
    while let Some(line) = lines.next() {
        if is_marker(line, if is_in_conflict { b'>' } else { b'<' }) {
            is_in_conflict = !is_in_conflict;
        } else if is_in_conflict && is_marker(line, b'|') {
            lines.next().filter(|next| is_marker(next, b'='))?;
        } else {
            kept.extend(line);
        }
    }
    Some(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(base: &str, ours: &str, theirs: &str) -> Lines {
        merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes())
    }

    #[test]
    fn lines_that_both_added_at_one_place_are_all_kept() {
        let rule = "=".repeat(80);
        for [base, ours, theirs, both] in [
            [
                "# Log\n\n- old\n",
                "# Log\n\n- a\n- old\n",
                "# Log\n\n- b\n- old\n",
                "# Log\n\n- a\n- b\n- old\n",
            ],
            ["x\r\n", "x\r\na\r\n", "x\r\nb\r\n", "x\r\na\r\nb\r\n"],
            ["x", "x\na", "x\nb", "x\na\nb"],
            ["x", "x\na\n", "x\nb", "x\na\nb\n"],
            ["", "a\n", "b\n", "a\nb\n"],
            ["x\n", "x\nfn a {\n}\n", "x\nfn b {\n}\n", "x\nfn a {\n}\nfn b {\n}\n"],
            ["x\n", &format!("x\na\n{rule}\n"), "x\nb\n", &format!("x\na\n{rule}\nb\n")],
        ] {
            assert_eq!(merged(base, ours, theirs), Lines::BothAdded(both.into()), "{both}");
        }
    }

    #[test]
    fn a_line_that_either_changed_or_removed_is_a_conflict() {
        for [base, ours, theirs] in
            [["x\n", "a\n", "b\n"], ["x\ny\n", "x\na\ny\n", "x\nb\n"], ["x\n", "x\na\0\n", "x\nb\n"]]
        {
            assert_eq!(merged(base, ours, theirs), Lines::Conflict, "{theirs}");
        }
    }
}
