use super::select::{Candidate, Decision, Found, select};
use super::*;

fn read(text: &str) -> Plan {
    parse("1.2-file", text.as_bytes()).unwrap()
}

fn depends(text: &str) -> Vec<String> {
    read(text).dependencies.into_iter().map(|dependency| dependency.text).collect()
}

#[test]
fn plans_sort_as_people_number_them() {
    let mut names = ["1.10-b.md", "10-a.md", "1.9-z.md", "2-a.md", "B.md", "a.md"];
    names.sort_by(|left, right| order(left, right));
    assert_eq!(names, ["1.9-z.md", "1.10-b.md", "2-a.md", "10-a.md", "a.md", "B.md"]);
}

#[test]
fn the_title_comes_from_front_matter_then_a_heading_then_the_name() {
    for (text, title) in [
        ("---\nTitle: \"A: b\"\n---\n# Other", "A: b"),
        ("---\ntitle: >-\n  Folded over\n  two lines\n---\n", "Folded over two lines"),
        ("---\ntitle: |\n  Literal\n---\n", "Literal"),
        ("---\ntitle: Fix: not YAML\nafter: 1\n---\n", "Fix: not YAML"),
        ("---\ntitle: [WIP] Export\n---\n", "[WIP] Export"),
        ("---\ntitle: 'It''s quoted' # why\n---\n", "It's quoted"),
        ("```sh\n# comment\n```\n# Real\n", "Real"),
        ("<!--\n# Hidden\n-->\n# **Bold** `code` [link](a.md)\n", "Bold code link"),
        ("# Return Vec<T> <!-- later -->", "Return Vec<T>"),
        ("Underlined\n====\n", "Underlined"),
        ("## Small\ntext", "Small"),
        ("text\n\n## Steps", "1.2-file"),
    ] {
        assert_eq!(read(text).title, title, "{text}");
    }
}

#[test]
fn dependencies_are_read_in_every_form() {
    for front in [
        "after: [1.9, '1.10']",
        "After : 1.9, 1.10 # why",
        "after:\n  - 1.9\n  - \"1.10\"\nx: y",
        "after:\n\t- 1.9\n\t- 1.10",
        "after: [\n  1.9,\n  1.10\n]",
        "after: [“1.9”, “1.10”]",
        "after:[1.9, 1.10]",
        "title: Not: YAML\ndepends_on:\n- 1.9\n- 1.10",
        "dependsOn: [1.9, 1.10]",
        "dependencies: [1.9, 1.10]",
        "blocked-by: 1.9, 1.10",
    ] {
        assert_eq!(depends(&format!("\n--- \n{front}\n---\nbody")), ["1.9", "1.10"], "{front}");
    }
    for body in [
        "Depends on: 1.9, 1.10",
        "**Depends on:** 1.9 (the schema, at last) and 1.10.",
        "- **Dependencies**: plans 1.9–1.10\n- Owner: me",
        "| Field | Value |\n|---|---|\n| Blocked by | 1.9; 1.10 |",
        "## Goal\nx\n## Dependencies\n- 1.9\n- 1.10\n- Blocks: 2.1",
    ] {
        assert_eq!(depends(&format!("# Title\n\n{body}\n")), ["1.9", "1.10"], "{body}");
    }
    for text in [
        "---\nmeta:\n  after: x\n---\nbody",
        "---\ndepends_on: []\ndependencies: none\n---\nbody",
        "# A\nDepends on: None (1.1 is optional)",
        "# A\n```\nDepends on: 1.1\n```",
        "# A\n## Step 2\nDepends on: 1",
    ] {
        assert!(depends(text).is_empty(), "{text}");
    }
    assert!(matches!(parse("a", b"---\nafter: [1,\nx: y\n---\n"), Err(NotAPlan::FrontMatter { .. })));
}

#[test]
fn a_status_is_read_however_it_is_written() {
    use Status::*;
    let unclear = |words: &str| Unclear(words.into());
    for (text, status) in [
        ("---\nstatus: completed\n---\n# A", Done),
        ("---\nState: Shipped\n---\n# A", Done),
        ("---\ncompleted: 2026-01-05\n---\n# A", Done),
        ("---\ntodos:\n  - {id: a, status: completed}\n  - {id: b, status: completed}\n---\n# A", Done),
        ("---\ntodos:\n  - {id: a, status: completed}\n  - {id: b, status: pending}\n---\n# A", Ready),
        ("---\nstatus: todo\n---\n# A\nStatus: done", Ready),
        ("---\ndraft: true\n---\n# A", Draft),
        ("# A\nStatus: COMPLETE", Done),
        ("# A\n\n**Status:** ✅ Complete (2026-01-05)", Done),
        ("# A\n\n> **Date**: today | **Status**: Fully implemented", Done),
        ("# A\n\n- Status: ✅", Done),
        ("# A\n\n## Status\n\nDone\n\n## Steps", Done),
        ("# A\n\n## Status: DONE", Done),
        ("# A\n\n| Key | Value |\n|---|---|\n| **Status** | Merged |", Done),
        ("# A\n\n| Owner | Status | Size |\n|---|---|---|\n| me | Done | S |", Done),
        ("# [DONE] A", Done),
        ("# A ✅", Done),
        ("# A\n\n**✅ COMPLETED**\n\ntext", Done),
        ("# A\n## Phase 1\nStatus: Done\n## Phase 2\nStatus: Done", Done),
        ("# A\n## Phase 1\nStatus: Done\n## Phase 2\nStatus: Not started", Ready),
        ("# A\n## Phase 1\n### Status\nDone\n## Phase 2\na\n\nb\n\nc\n\nd", Ready),
        ("# A\nStatus: ~~Done~~ Reopened", Ready),
        ("# A\nStatus: Not done", Ready),
        ("# A\nStatus: Incomplete", Ready),
        ("# A\nStatus: 🚧 in-progress", Ready),
        ("# A\nStatus: Design complete, ready for implementation", Ready),
        ("# A\n```yaml\nstatus: done\n```", Ready),
        ("# A\n## API\nStatus: 200", Ready),
        ("# Mark todos as done", Ready),
        ("# A\nStatus: Won't do", Cancelled),
        ("# A\nStatus: Superseded by 1.4", Cancelled),
        ("# A\nStatus: ⏸ On hold", Deferred),
        ("# A\nStatus: Draft", Draft),
        ("# A\nStatus: Ready for review", InReview),
        ("# A\n- [x] one\n- [X] two", Ticked),
        ("# A\n- [x] one\n- [ ] two", Ready),
        ("# A\nStatus: Phase 1 complete", unclear("Phase 1 complete")),
        ("# A\nStatus: Done except the tests", unclear("Done except the tests")),
        ("---\nstatus: dnoe\n---\n# A", unclear("dnoe")),
    ] {
        assert_eq!(read(text).status, status, "{text}");
    }
    let named = |stem| parse(stem, b"# A").unwrap().status;
    assert_eq!(["export.done", "DONE-export", "mark-as-done"].map(named), [Done, Done, Ready]);
}

#[test]
fn notes_are_told_from_plans() {
    let is_note = |stem: &str| parse(stem, b"# A").unwrap().is_note;
    for stem in [
        "README",
        "readme.ja",
        "_TEMPLATE",
        "CLAUDE",
        "000-template",
        "notes",
        "2026-01-05-meeting-notes",
        "00-overview",
    ] {
        assert!(is_note(stem), "{stem}");
    }
    for stem in ["1.4-notes", "email-template", "release-notes-page", "07-status", "update-readme", "plan"] {
        assert!(!is_note(stem), "{stem}");
    }
}

fn decide(files: &[(&str, &str, Found)]) -> Vec<Decision> {
    let stem = |path: &str| path.rsplit('/').next().unwrap().trim_end_matches(".md").to_owned();
    let plans: Vec<_> =
        files.iter().map(|(path, text, _)| parse(&stem(path), text.as_bytes()).unwrap()).collect();
    let candidates = files.iter().zip(&plans).map(|((path, _, found), plan)| Candidate {
        path,
        plan,
        found: *found,
        has_task: false,
    });
    select(&candidates.collect::<Vec<_>>(), &[])
}

#[test]
fn a_plan_waits_for_what_runs_and_not_for_what_is_done() {
    let decisions = decide(&[
        ("p/schema.md", "---\nid: DB-1\n---\n# Schema", Found::InFolder),
        ("p/1.9-old.md", "# Old\nStatus: Complete", Found::InFolder),
        ("p/done/1.1-older.md", "# Older", Found::Nearby),
        ("p/phase-2-auth.md", "# Auth", Found::InFolder),
        (
            "p/x.md",
            "---\ndependencies: [db-1, react]\n---\n# X\nDepends on: 1.9, 1.1, Phase 2: Auth",
            Found::InFolder,
        ),
        ("p/y.md", "# Y\nDepends on: [the schema](./schema.md)", Found::InFolder),
    ]);
    assert_eq!(
        (&decisions[4].skip, &decisions[4].after[..]),
        (&None, &["p/schema.md".to_owned(), "p/phase-2-auth.md".to_owned()][..])
    );
    assert!(matches!(&decisions[4].warnings[..], [only] if only.contains("“react”")));
    assert_eq!(decisions[5].after, ["p/schema.md"]);
}

#[test]
fn a_plan_whose_dependency_will_not_run_is_left_out_and_so_are_those_after_it() {
    let decisions = decide(&[
        ("1.md", "Status: Draft", Found::InFolder),
        ("2.md", "Depends on: 1", Found::InFolder),
        ("3.md", "Depends on: 2", Found::InFolder),
        ("4.md", "Depends on: 99", Found::InFolder),
    ]);
    let reasons: Vec<_> = decisions.into_iter().map(|decision| decision.skip.unwrap()).collect();
    assert!(reasons[1].contains("depends on 1.md") && reasons[2].contains("depends on 2.md"));
    assert!(reasons[3].contains("“99”, which names no plan"));
}

#[test]
fn naming_a_file_overrules_a_guess_and_not_a_status() {
    let runs = |path, text, found| decide(&[(path, text, found)])[0].skip.is_none();
    for (path, text) in [("README.md", "# A"), ("a.md", "Status: hmm"), ("a.md", "- [x] a")] {
        assert!(runs(path, text, Found::Named) && !runs(path, text, Found::InFolder), "{path} {text}");
    }
    assert!(!runs("a.md", "Status: done", Found::Named));
}

#[test]
fn empty_and_binary_files_are_not_plans() {
    assert_eq!(parse("a", b"\xEF\xBB\xBF \r\n"), Err(NotAPlan::Empty));
    assert_eq!(parse("a", b"PK\x03\x04\0\0\0\0\x08\x01\x02"), Err(NotAPlan::NotText(text::NotText::Binary)));
}

#[test]
fn a_field_may_go_on_below_its_name() {
    for text in [
        "# A\n- **Depends on**:\n  `1.md`,\n  2.md\n- **Size**: 3",
        "# A\nDepends on:\n1.md and\n2.md\nOwner: 3",
        "# A\n- Depends on:\n  - 1.md\n  - 2.md\n- 3.md",
        "# A\nDepends on: 1.md (the first,\nreally), 2.md",
        "---\nafer: [1.md, 2.md]\n---\n# A",
        "+++\nafter = [\"1.md\", \"2.md\"]\n+++\n# A",
    ] {
        assert_eq!(depends(text), ["1.md", "2.md"], "{text}");
    }
}

#[test]
fn a_status_is_found_among_other_fields_and_under_other_spellings() {
    for (text, status) in [
        ("# A\n## Status\n- **Priority**: P1\n- **Status**: TODO", Status::Ready),
        ("# A\n## Status\n- **Priority**: P1\n- **Status**: DONE", Status::Done),
        ("# A\n## Status\n- Current: `Completed`", Status::Done),
        ("# A\n## Status\n- Current: M6 is all but over", Status::Unclear("M6 is all but over".into())),
        ("# A\n**Status:** Approved and implemented", Status::Done),
        ("# A\n状态：已完成", Status::Done),
        ("---\nstatus: active\nsuperseded_by: b.md\n---\n# A", Status::Cancelled),
        ("---\nstauts: done\n---\n# A", Status::Done),
        ("+++\nstatus = \"done\"\n+++\n# A", Status::Done),
    ] {
        assert_eq!(read(text).status, status, "{text}");
    }
    assert_eq!(read("#\u{a0}Title").title, "Title");
}

#[test]
fn a_readmes_table_says_which_plans_are_done() {
    let index = Index::read(
        "| Plan | Status |\n|---|---|\n| 001 | DONE (merged) |\n| 2 | TODO |\n| [C](c.md) | cancelled |",
    );
    let statuses = ["001-a.md", "002-b.md", "c.md", "1.1-d.md"].map(|file| index.holds_back(file));
    assert_eq!(statuses, [Some(Status::Done), None, Some(Status::Cancelled), None]);
}

#[test]
fn a_row_of_that_table_may_hold_file_names_bars_and_remarks() {
    let rows =
        "| 1 | Fix AGENTS.md | DONE |\n| 2 | `wait ready|run` | DONE |\n| 3 | C | DONE (no TODO is left) |";
    let index = Index::read(&format!("| Plan | Title | Status |\n|---|---|---|\n{rows}"));
    for file in ["1-a.md", "2-b.md", "3-c.md"] {
        assert_eq!(index.holds_back(file), Some(Status::Done), "{file}");
    }
}

#[test]
fn a_row_of_that_table_speaks_for_one_plan_only() {
    let index =
        Index::read("| Plan | Status |\n|---|---|\n| 2026-01-03 | done |\n| 1-2 | done |\n| 13a | done |");
    let files = ["2026-01-05-a.md", "1-3-b.md", "13b-c.md", "1-2-d.md", "13a-e.md"];
    assert_eq!(files.map(|file| index.holds_back(file).is_some()), [false, false, false, true, true]);
}

#[test]
fn a_pattern_in_writes_is_one_path_however_the_list_is_typed() {
    let both = ["src/{a,b}.rs", "src/[id]/a.rs"];
    for list in [
        r#"["src/{a,b}.rs", "src/[id]/a.rs"]"#,
        "[src/{a,b}.rs, src/[id]/a.rs]",
        "src/{a,b}.rs, src/[id]/a.rs",
        "\n  - src/{a,b}.rs\n  - src/[id]/a.rs",
    ] {
        assert_eq!(
            front_matter::FrontMatter::read(&format!("writes: {list}\n")).list("writes"),
            both,
            "{list}"
        );
    }
}
