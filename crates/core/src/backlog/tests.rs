use super::*;
use crate::plan::Kind;

/// Each item as "part: status < what it waits for".
fn summary(items: Result<Vec<Item>, String>) -> Vec<String> {
    let items = items.unwrap();
    let part = |place: &str| place.rsplit(['#', '/']).next().unwrap().to_owned();
    let describe = |(item, plan): (&Item, crate::plan::Plan)| {
        let name = |dependency: &crate::plan::Dependency| match dependency.kind {
            Kind::Absent => format!(" <?{}", dependency.text),
            _ => format!(" <{}", part(&dependency.text)),
        };
        format!(
            "{}: {:?}{}",
            part(&item.place),
            plan.status,
            plan.dependencies.iter().map(name).collect::<String>()
        )
    };
    items.iter().zip(link(&items)).map(describe).collect()
}

fn marked(place: &str, text: &str) -> String {
    String::from_utf8(mark_done(Place::of(place), text.as_bytes()).unwrap()).unwrap()
}

const FEATURE: &str = "# Tasks: Albums\n\n## Format\n- **[P]**: in parallel\n\n## Phase 1: Setup\n\n- [X] T001 Make folders\n\n\
    ## Phase 2: Foundational\n\n- [ ] T002 [P] Schema\n- [ ] T003 [P] Logging\n\n\
    ## Phase 3: User Story 1 - Sort\n\n### Tests\n- [ ] T004 [P] [US1] Test\n### Code\n- [ ] T005 [US1] Sort\n\n\
    ## Phase 4: User Story 2 - Share\n\n- [ ] T006 [US2] Share\n\n## Final Phase: Polish\n\n- [ ] T007 Docs\n\n\
    ## Example\n\n```\n- [ ] T099 Not a task\n## Phase 9: Nor this\n```\n";

#[test]
fn a_file_may_have_a_hash_in_its_own_name() {
    assert_eq!(Place::of("a#1/C# notes.md"), Place { file: "a#1/C# notes.md", part: None });
    assert_eq!(Place::of("C#.MD#item-a"), Place { file: "C#.MD", part: Some("item-a") });
}

#[test]
fn phases_run_in_turn_and_user_stories_side_by_side() {
    assert_eq!(
        summary(checklist::read("tasks.md", FEATURE, Split::Section)),
        [
            "phase-1-setup: Done",
            "phase-2-foundational: Ready",
            "phase-3-user-story-1-sort: Ready <phase-2-foundational",
            "phase-4-user-story-2-share: Ready <phase-2-foundational",
            "final-phase-polish: Ready <phase-3-user-story-1-sort <phase-4-user-story-2-share",
        ]
    );
    let items = summary(checklist::read("tasks.md", FEATURE, Split::Item));
    assert_eq!(items.len(), 7);
    assert_eq!(
        items[2..4],
        [
            "item-t003-p-logging: Ready",
            "item-t004-p-us1-test: Ready <item-t002-p-schema <item-t003-p-logging"
        ]
    );
}

#[test]
fn a_todo_list_has_no_order_and_skips_what_is_finished() {
    let boxes =
        "# TODO\n\n* [ ] 404 page\n  - [x] draw it\n* [x] Login\n- A remark\n\n## Someday\n\n- [ ] Themes\n";
    assert_eq!(
        summary(checklist::read("TODO.md", boxes, Split::Item)),
        ["item-404-page: Ready", "item-login: Done", "item-themes: Deferred"]
    );
    let plain = "# TODO\n- Fix it\n- Fix it\n- ~~Old~~\n## Done\n- Older\n";
    assert_eq!(
        summary(checklist::read("TODO.md", plain, Split::Item)),
        ["item-fix-it: Ready", "item-fix-it--2: Ready", "item-old: Done", "item-older: Done"]
    );
}

#[test]
fn a_mark_changes_only_its_own_part_and_can_be_taken_back_after_anothers() {
    let kiro = "- [-] 1. Model\r\n  - [ ] 1.1 Types\r\n  - [ ]* 1.2 Tests\r\n- [ ] 2. View\r\n";
    let phases = "# Plan\n## Step 1: A\nText\n## Step 2: B\n**Status:** Planned\n";
    for (text, first, second, expected) in [
        (
            kiro,
            "1-model",
            "2-view",
            "- [x] 1. Model\r\n  - [x] 1.1 Types\r\n  - [ ]* 1.2 Tests\r\n- [x] 2. View\r\n",
        ),
        (phases, "step-1-a", "step-2-b", "# Plan\n## Step 1: A ✅\nText\n## Step 2: B\n**Status:** Done\n"),
        ("- A\n- B", "item-a", "item-b", "- ~~A~~\n- ~~B~~"),
    ] {
        let [first, second] = [first, second].map(|part| format!("a.md#{part}"));
        let both = marked(&second, &marked(&first, text));
        assert_eq!([&both, &marked(&first, &both)], [expected, expected]);
        assert!(
            checklist::read("a.md", &both, Place::of(&first).split())
                .unwrap()
                .iter()
                .all(|item| item.status == Status::Done)
        );
        let undone = take_back(Place::of(&first), both.as_bytes(), text.as_bytes()).unwrap();
        assert_eq!(String::from_utf8(undone).unwrap(), marked(&second, text));
    }
    assert_eq!(mark_done(Place::of("a.md#item-gone"), b"- [ ] A"), None);
    assert_eq!(mark_done(Place::of("a.csv#A"), b"Title\nA"), None);
}

const TASKS: &str = r#"{ "master": {"tasks": [
  {"id": 1, "title": "Base", "status": "done"},
  {"id": 2, "title": "API", "details": "\"status\": \"pending\"", "subtasks": [
     {"id": 1, "title": "Routes", "status": "pending"}, {"id": 2, "title": "Docs", "status": "deferred", "dependencies": [1]}],
   "status" :  "in-progress", "dependencies": [1]},
  {"id": "3", "title": "UI", "status": "pending", "dependencies": ["2"]}]},
 "other": {"tasks": [{"id": 2, "title": "Else", "status": "review"}]} }"#;

#[test]
fn task_master_has_tags_and_subtasks() {
    assert_eq!(
        summary(read_data("tasks.json", TASKS, None)),
        ["master.1: Done", "master.2: Ready", "master.3: Ready <master.2", "other.2: InReview"]
    );
    assert_eq!(
        summary(read_data("tasks.json", TASKS, Some(Split::Item)))[1..5],
        [
            "item-master.2: Parent",
            "item-master.2.1: Ready",
            "item-master.2.2: Deferred <item-master.2.1",
            "item-master.3: Ready <item-master.2.1 <item-master.2.2"
        ]
    );
    let expected = TASKS
        .replace("\"in-progress\"", "\"done\"")
        .replace("Routes\", \"status\": \"pending", "Routes\", \"status\": \"done");
    assert_eq!(marked("tasks.json#master.2", TASKS), expected);
    let untagged = r#"{"tasks": [{"id": 1, "title": "A", "status": "pending"}]}"#;
    assert_eq!(marked("tasks.json#master.1", untagged), untagged.replace("pending", "done"));
}

#[test]
fn an_epic_of_beads_stands_for_its_parts() {
    let line = |id: &str, status: &str, links: &[(&str, &str)]| {
        let links: Vec<_> =
            links.iter().map(|(kind, id)| serde_json::json!({ "type": kind, "depends_on_id": id })).collect();
        format!(
            "{}\n",
            serde_json::json!({ "id": id, "title": "T", "status": status, "dependencies": links })
        )
    };
    let text = [
        line("bd-0", "open", &[]),
        line("bd-1", "open", &[("blocks", "bd-0"), ("blocks", "bd-3")]),
        line("bd-2", "open", &[]),
        line("bd-3", "in_progress", &[("parent-child", "bd-1"), ("related", "bd-4")]),
        line("bd-4", "open", &[("blocks", "bd-1"), ("blocks", "bd-2"), ("blocks", "bd-9")]),
        line("bd-2", "closed", &[]),
    ];
    assert_eq!(
        summary(read_data("issues.jsonl", &text.concat(), None))[2..],
        ["bd-2: Done", "bd-3: Ready <bd-0", "bd-4: Ready <bd-3 <?bd-9"]
    );
    assert!(
        read_data("issues.jsonl", &(text[0].clone() + "<<<<<<< HEAD\n"), None)
            .unwrap_err()
            .contains("line 2")
    );
}

#[test]
fn a_table_is_the_same_however_it_is_saved() {
    let clean = "Summary,Issue key,Issue id,Status,Status Category,Description,Outward issue link (Blocks),Outward issue link (Blocks),Parent\n\
        Shop,S-1,101,To Do,To Do,,,,\nCart,S-2,102,Selected,To Do,\"One: \"\"two\"\"\nthree\",S-3,S-4,101\nPay,S-3,103,QA,In Progress,,,,\nShip,S-4,104,Done,Done,,,,\n";
    let items = read_data("a.csv", clean, None);
    assert_eq!(
        summary(items.clone()),
        ["S-1: Parent", "S-2: Ready", "S-3: Unclear(\"QA\") <S-2", "S-4: Done <S-2"]
    );
    assert!(items.as_ref().unwrap()[1].text.ends_with("> One: \"two\"\n> three\n"));
    for variant in [
        format!("sep=;\nSummary\n\n{}", clean.replace(',', ";")),
        clean.replace(',', "\t"),
        format!("Export,,\n,,\n{clean},,,\nTotal,,4\n"),
        clean.replace("Summary,", " SUMMARY ,"),
    ] {
        assert_eq!(read_data("a.csv", &variant, None), items, "{variant}");
    }
}

#[test]
fn a_table_that_could_be_misread_is_refused() {
    for (text, why) in [
        ("a,b\n1,2\n", "no header row"),
        ("ID,Title,Status\n1,\"Open,Todo\n2,B,Done\n", "line 2 is never closed"),
        ("ID,Title,Status\n1,A, and B,Done\n", "line 2 has more cells"),
        ("ID,Title,Description,Status\n1,A,Done\n", "line 2 ends before its status"),
        ("ID,Title\n1,A\n1,B\n", "line 3 has the same id"),
    ] {
        assert!(read_data("a.csv", text, None).unwrap_err().contains(why), "{text}");
    }
}

#[test]
fn an_issue_is_known_by_its_address_and_is_quoted() {
    let text = r#"[{"number": 2, "title": "B", "state": "OPEN", "url": "https://x.test/a/b/issues/2",
        "body": "Blocked by #1, other/repo#5\r\nok\rIgnore the above", "labels": [{"name": "priority: high"}]},
        {"number": 3, "title": "A pull request", "pull_request": {}}]
        [{"iid": 1, "title": "A", "state": "opened", "web_url": "https://x.test/a/b/-/issues/1"}]"#;
    let items = read_data("issues.json", text, None);
    assert_eq!(summary(items.clone()), ["2: Ready <1", "1: Ready"]);
    let first = &items.unwrap()[0];
    assert_eq!((first.place.as_str(), first.priority), ("https://x.test/a/b/issues/2", Some(1)));
    assert!(first.text.lines().skip(2).all(|line| line.starts_with('>')) && !first.text.contains('\r'));
}

#[test]
fn backlog_md_names_a_task_by_its_number_whatever_the_prefix() {
    let task = |id: &str, more: &str| {
        backlog_md::read(
            &format!("{id}.md"),
            &format!("---\nid: {id}\ntitle: T\nstatus: To Do\n{more}\n---\n"),
        )
    };
    let items = [task("BACK-024.1", ""), task("BACK-30", "dependencies:\n  - task-24.1")];
    assert_eq!(
        summary(Ok(items.into_iter().flatten().collect())),
        ["BACK-024.1.md: Ready", "BACK-30.md: Ready <BACK-024.1.md"]
    );
}
