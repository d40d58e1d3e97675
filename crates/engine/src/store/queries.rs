//! Every query but those that store a whole row.

use std::sync::Arc;

use coppice_api::Usage;
use coppice_core::{BatchId, Error, ErrorCode, ProjectId, Result, State, TaskId, questions};
use sqlx::types::Json;
use sqlx::{Sqlite, Transaction};

use super::active::Decoded;
use super::failed;
use super::pipelines::*;
use super::rows::*;
use super::task::*;

pub struct Db(pub(super) Transaction<'static, Sqlite>, pub(super) Arc<Decoded>);

#[derive(sqlx::FromRow)]
pub struct NamedEvent {
    #[sqlx(flatten)]
    pub event: EventRow,
    pub name: String,
}

/// Each line is a method, the sqlx call that fetches it, and SQL that takes its arguments in order.
macro_rules! queries {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $query:ident.$fetch:ident($sql:expr);)+) => {
        impl Db {$(
            $(#[$doc])*
            pub async fn $name(&mut self, $($argument: $type),*) -> Result<$result> {
                sqlx::$query($sql)$(.bind($argument))*.$fetch(&mut *self.0).await.map_err(failed)
            }
        )+}

        #[cfg(test)]
        const ALL: &[(&str, &str)] = &[$((stringify!($name), $sql)),+];
    };
}

pub(super) const LAST_VERSION: &str = "SELECT coalesce(max(version), 0) FROM tasks";

queries! {
    fn projects() -> Vec<ProjectRow> = query_as.fetch_all("SELECT * FROM projects ORDER BY opened_at DESC");
    fn project(id: &ProjectId) -> ProjectRow = query_as.fetch_one("SELECT * FROM projects WHERE id = ?");
    fn project_at(path: &str) -> Option<ProjectRow> = query_as.fetch_optional("SELECT * FROM projects WHERE path = ?");

    fn trust(project: &ProjectId, fingerprint: &str) -> Option<bool> =
        query_scalar.fetch_optional("SELECT trusted FROM trust WHERE project = ? AND fingerprint = ?");
    /// Each project and target that has a task which has landed and is open, or is yet to land.
    fn targets() -> Vec<(ProjectId, String)> = query_as.fetch_all(
        "SELECT DISTINCT project, target FROM workspaces w CROSS JOIN tasks t ON t.id = w.task WHERE checkout IN ('ready', 'returning')
         UNION SELECT project, target FROM whole_tasks WHERE state IN ('landed', 'proposed') OR (state = 'closed' AND open_phase = 'proposed')");
    /// Whether this is one of those.
    fn is_target(project: &ProjectId, target: &str) -> bool = query_scalar.fetch_one(
        "SELECT EXISTS (SELECT 1 FROM workspaces w CROSS JOIN tasks t ON t.id = w.task
                        WHERE checkout IN ('ready', 'returning') AND target = ?2 AND project = ?1)
             OR EXISTS (SELECT 1 FROM whole_tasks WHERE project = ?1 AND target = ?2 AND state IN ('landing', 'landed'))
             OR EXISTS (SELECT 1 FROM whole_tasks WHERE project = ?1 AND target = ?2 AND open_phase = 'proposed')");

    fn batch(id: &BatchId) -> Option<BatchRow> = query_as.fetch_optional("SELECT * FROM batches WHERE id = ?");
    fn batch_with_key(project: &ProjectId, key: &str) -> Option<BatchRow> =
        query_as.fetch_optional("SELECT * FROM batches WHERE project = ? AND key = ?");
    fn batch_is_busy(batch: &BatchId, but: &TaskId) -> bool = query_scalar.fetch_one(
        "SELECT EXISTS (SELECT 1 FROM tasks WHERE batch = ? AND id != ? AND state IN ('queued', 'running', 'checking'))");
    fn has_successes(batch: &BatchId) -> bool = query_scalar.fetch_one(
        "SELECT EXISTS (SELECT 1 FROM tasks WHERE batch = ? AND state IN ('checking', 'review', 'landing', 'proposed', 'landed', 'done'))");
    fn busy_in_batch(batch: &BatchId) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE batch = ? AND state IN ('queued', 'running', 'checking') ORDER BY position");
    fn usages(batch: &BatchId) -> Vec<Json<Spent>> = query_scalar.fetch_all("SELECT usage FROM tasks WHERE batch = ?");

    fn pipeline_run(batch: &BatchId) -> Option<PipelineRunRow> = query_as.fetch_optional("SELECT * FROM pipeline_runs WHERE batch = ?");
    fn is_pipeline(batch: &BatchId) -> bool = query_scalar.fetch_one("SELECT EXISTS (SELECT 1 FROM pipeline_runs WHERE batch = ?)");
    fn stalled_in_batch(batch: &BatchId) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE +batch = ? AND id IN (SELECT task FROM inbox INDEXED BY open_inbox WHERE closed_at IS NULL AND kind = 'stalled')");
    fn running_pipelines() -> Vec<BatchId> = query_scalar.fetch_all("SELECT batch FROM pipeline_runs WHERE state = 'running'");
    fn script(batch: &BatchId) -> ScriptRow = query_as.fetch_one("SELECT * FROM scripts WHERE batch = ?");

    fn judging(task: &TaskId, finish: u32, key: &str) -> Option<JudgingRow> =
        query_as.fetch_optional("SELECT * FROM judgings WHERE task = ? AND finish = ? AND key = ?");
    /// Those that wait for no judge: it is yet to be made, it has ended, or its subject has moved on.
    fn due_judgings() -> Vec<JudgingRow> = query_as.fetch_all(
        "SELECT j.* FROM judgings j JOIN tasks t ON t.id = j.task LEFT JOIN tasks judge ON judge.id = j.judge
         WHERE j.verdict IS NULL AND (j.judge IS NULL OR judge.state NOT IN ('queued', 'running', 'checking')
             OR t.life ->> 'finishes' != j.finish OR (j.is_own AND t.state != 'checking'))");

    fn name_is_taken(project: &ProjectId, name: &str) -> bool =
        query_scalar.fetch_one("SELECT EXISTS (SELECT 1 FROM tasks WHERE project = ? AND name = ?)");
    fn find_task(id: &TaskId) -> Option<TaskRow> = query_as.fetch_optional("SELECT * FROM whole_tasks WHERE id = ?");
    fn task_with_token(token: &str) -> Option<TaskRow> = query_as.fetch_optional("SELECT * FROM whole_tasks WHERE token = ?");
    fn tasks_like(project: &ProjectId, text: &str, slug: &str) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE project = ?1 AND ?2 != ''
         AND (instr(id, ?2) = 1 OR instr(name, ?2) = 1 OR instr(name, ?3) = 1 OR title = ?2 OR branch = ?2 OR instr(plan, ?2)) ORDER BY position");
    fn tasks(project: &ProjectId) -> Vec<TaskRow> =
        query_as.fetch_all("SELECT * FROM whole_tasks WHERE project = ? ORDER BY position");
    /// All that are not closed, and the `closed` most recently closed.
    fn recent_tasks(project: &ProjectId, closed: i64) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE row IN (
             SELECT rowid FROM tasks WHERE project = ?1 AND state < 'closed'
             UNION ALL SELECT rowid FROM tasks WHERE project = ?1 AND state > 'closed'
             UNION ALL SELECT * FROM (
                 SELECT rowid FROM tasks WHERE project = ?1 AND state = 'closed' ORDER BY state_since DESC LIMIT ?2))
         ORDER BY position");
    fn tasks_of_plans(project: &ProjectId, paths: Json<Vec<&str>>) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE project = ? AND plan IN (SELECT value FROM json_each(?)) ORDER BY position");
    /// The plans of the tasks that are still under way.
    fn open_parts(project: &ProjectId) -> Vec<String> = query_scalar.fetch_all(
        "SELECT plan FROM tasks WHERE project = ? AND plan IS NOT NULL AND state NOT IN ('landed', 'done', 'closed')");
    /// Those whose pull request is open, whatever they are doing about it.
    fn with_pull_requests() -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE row IN (
             SELECT rowid FROM tasks INDEXED BY open_pull_requests WHERE open_phase = 'proposed' OR life ->> '$.proposal' IS NOT NULL) ORDER BY position");
    fn yet_to_land(project: &ProjectId, target: &str) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE id IN (
             SELECT task FROM workspaces WHERE checkout = 'ready' AND target = ?2
             UNION SELECT id FROM tasks WHERE project = ?1 AND open_phase = 'proposed')
         AND +project = ?1 AND target = ?2 AND open_phase NOT IN ('landed', 'reverting', 'reverted')");
    /// Those that Coppice has landed, and those in review because their landing was undone.
    fn ever_landed(project: &ProjectId, target: &str, since: i64) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE target = ?2 AND row IN (
             SELECT rowid FROM tasks WHERE project = ?1 AND open_phase IN ('landed', 'reverted') AND state_since >= ?3
                 AND coalesce(life ->> '$.phase.pull_request', life ->> '$.phase.from.pull_request') IS NULL
             UNION ALL SELECT rowid FROM tasks WHERE project = ?1 AND open_phase = 'review'
                 AND coalesce(life ->> '$.phase.note.kind', life ->> '$.phase.from.note.kind') = 'landing_undone')");
    fn names(project: &ProjectId) -> Vec<String> = query_scalar.fetch_all("SELECT name FROM tasks WHERE project = ?");
    fn tasks_of_batch(batch: &BatchId) -> Vec<TaskRow> =
        query_as.fetch_all("SELECT * FROM whole_tasks WHERE batch = ? ORDER BY position");
    fn first_of_batch(batch: &BatchId) -> Option<TaskRow> =
        query_as.fetch_optional("SELECT * FROM whole_tasks WHERE batch = ? ORDER BY position LIMIT 1");
    fn children(parent: &TaskId) -> Vec<TaskRow> =
        query_as.fetch_all("SELECT * FROM whole_tasks WHERE parent = ? ORDER BY position");
    /// The task and everything below it. Coordinators go two deep.
    fn subtree(root: &TaskId) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE id = ?1 OR parent = ?1 OR parent IN (SELECT id FROM tasks WHERE parent = ?1)
         ORDER BY position");
    fn has_busy_children(parent: &TaskId) -> bool = query_scalar.fetch_one(
        "SELECT EXISTS (SELECT 1 FROM tasks WHERE parent = ? AND (state IN ('interviewing', 'queued', 'running', 'checking')
             OR batch IN (SELECT batch FROM pipeline_runs WHERE state = 'running')))");
    fn active_versions() -> Vec<(i64, i64)> = query_as.fetch_all(
        "SELECT rowid, version FROM tasks WHERE rowid IN (
             SELECT rowid FROM tasks WHERE state IN ('queued', 'running', 'checking', 'landing')
             UNION ALL SELECT t.rowid FROM runs r CROSS JOIN tasks t ON t.id = r.task WHERE process != 'none'
             UNION ALL SELECT t.rowid FROM workspaces w CROSS JOIN tasks t ON t.id = w.task WHERE is_prewarmed
             UNION ALL SELECT t.rowid FROM workspaces w CROSS JOIN tasks t ON t.id = w.task WHERE checkout = 'leaving'
             UNION ALL SELECT t.rowid FROM workspaces w CROSS JOIN tasks t ON t.id = w.task WHERE checkout = 'discarding'
             UNION ALL SELECT t.rowid FROM workspaces w CROSS JOIN tasks t ON t.id = w.task WHERE checkout = 'returning'
             UNION ALL SELECT t.rowid FROM workspaces w CROSS JOIN tasks t ON t.id = w.task WHERE is_closing)
         ORDER BY returned_at IS NULL, returned_at, position");
    fn last_version() -> i64 = query_scalar.fetch_one(LAST_VERSION);
    fn tasks_written_after(version: i64) -> Vec<TaskRow> = query_as.fetch_all("SELECT * FROM whole_tasks WHERE version > ?");
    fn task_at(rowid: i64) -> TaskRow = query_as.fetch_one("SELECT * FROM whole_tasks WHERE row = ?");
    fn unreviewed() -> u32 = query_scalar.fetch_one(
        "SELECT count(*) FROM tasks WHERE state IN ('checking', 'review') AND coalesce(life ->> '$.phase.stage', 'verifying') = 'verifying'");
    /// Tasks other than these that may yet need a check or a landing.
    fn others_open(project: &ProjectId, but: Json<&[TaskId]>) -> bool = query_scalar.fetch_one(
        "SELECT EXISTS (SELECT 1 FROM tasks WHERE project = ? AND id NOT IN (SELECT value FROM json_each(?)) AND role = 'worker'
         AND state IN ('queued', 'running', 'checking', 'review', 'landing'))");
    fn positions() -> (i64, i64) = query_as.fetch_one(
        "SELECT coalesce((SELECT min(position) FROM tasks), 0), coalesce((SELECT max(position) FROM tasks), 0)");
    fn held_ports() -> Vec<u16> = query_scalar.fetch_all("SELECT port FROM workspaces WHERE holds_port ORDER BY port");
    /// Some that hold ports and run nothing, those that have rested longest first.
    fn resting_on_ports() -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE id IN (SELECT task FROM workspaces WHERE holds_port)
         AND process = 'none' AND +state NOT IN ('running', 'checking', 'landing') ORDER BY state_since LIMIT 20");
    fn delete_run(task: &TaskId, number: u32) -> Option<u32> =
        query_scalar.fetch_optional("DELETE FROM runs WHERE task = ? AND number = ? RETURNING number");
    /// Whether a task that has this environment may yet run anything unasked, or be resumed as it stands.
    fn environment_is_needed(id: &str) -> bool = query_scalar.fetch_one(
        "SELECT EXISTS (SELECT 1 FROM whole_tasks WHERE environment = ? AND (state NOT IN ('landed', 'closed', 'done')
             OR process != 'none' OR checkout IN ('leaving', 'returning') OR (state IN ('closed', 'done') AND checkout = 'ready')
             OR batch IN (SELECT batch FROM pipeline_runs WHERE state = 'running')))");
    fn prompt(task: &TaskId) -> String = query_scalar.fetch_one("SELECT text FROM prompts WHERE task = ?");

    fn plan(task: &TaskId) -> Option<PlanRow> = query_as.fetch_optional("SELECT * FROM plans WHERE task = ?");
    /// Those of unfinished tasks that follow a file.
    fn followed_plans() -> Vec<PlanRow> = query_as.fetch_all(
        "SELECT p.* FROM tasks t CROSS JOIN plans p ON p.task = t.id
         WHERE t.state IN ('interviewing', 'queued', 'running', 'checking', 'review', 'failed', 'stopped') AND p.file IS NOT NULL");
    /// In all projects.
    fn unsubmitted() -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE state IN ('interviewing', 'queued', 'running', 'failed', 'stopped')");

    fn decisions(project: &ProjectId) -> Vec<DecisionRow> = query_as.fetch_all("SELECT * FROM decisions WHERE project = ? ORDER BY id");
    fn next_decision() -> i64 = query_scalar.fetch_one("SELECT coalesce(max(id), 0) + 1 FROM decisions");
    fn drop_decision(id: i64) -> Option<i64> = query_scalar.fetch_optional("DELETE FROM decisions WHERE id = ? RETURNING id");
    fn grants(project: &ProjectId) -> Vec<GrantRow> = query_as.fetch_all("SELECT * FROM grants WHERE project = ? ORDER BY id");
    fn next_grant() -> i64 = query_scalar.fetch_one("SELECT coalesce(max(id), 0) + 1 FROM grants");
    fn drop_grant(project: &ProjectId, id: i64) -> Option<i64> =
        query_scalar.fetch_optional("DELETE FROM grants WHERE project = ? AND id = ? RETURNING id");
    /// Those that are open or were answered.
    fn questions(task: &TaskId) -> Vec<InboxRow> = query_as.fetch_all(
        "SELECT * FROM inbox WHERE task = ? AND kind = 'question' AND (closed_at IS NULL OR answer IS NOT NULL) ORDER BY id");
    /// The tasks that have the inbox item of a paused batch, and those whose check cannot run.
    fn awaiting_correction() -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE id IN (
             SELECT task FROM inbox INDEXED BY open_inbox WHERE closed_at IS NULL AND kind = 'paused'
             UNION SELECT id FROM tasks WHERE state = 'checking' AND life ->> '$.phase.stage.blocked' IS NOT NULL)");
    fn batch_is_stalled(batch: &BatchId) -> bool = query_scalar.fetch_one(
        "SELECT EXISTS (SELECT 1 FROM inbox i INDEXED BY open_inbox CROSS JOIN tasks t ON t.id = i.task
         WHERE t.batch = ? AND i.kind = 'paused' AND i.closed_at IS NULL)");

    fn trash_bytes() -> i64 = query_scalar.fetch_one("SELECT coalesce(sum(bytes), 0) FROM trash INDEXED BY trash_by_size");
    /// Those whose work has landed first, and the oldest first.
    fn trashed() -> Vec<TrashRow> = query_as.fetch_all(
        "SELECT r.task, r.bytes FROM trash r INDEXED BY trash_by_size CROSS JOIN tasks t ON t.id = r.task
         ORDER BY t.open_phase != 'landed', t.state_since");
    fn forget_trash(task: &TaskId) -> Option<i64> = query_scalar.fetch_optional("DELETE FROM trash WHERE task = ? RETURNING bytes");

    fn submissions(task: &TaskId) -> Vec<SubmissionRow> =
        query_as.fetch_all("SELECT * FROM submissions WHERE task = ? ORDER BY number");
    fn submission(task: &TaskId, number: Option<u32>) -> Option<SubmissionRow> =
        query_as.fetch_optional("SELECT * FROM submissions WHERE task = ? AND number = ?");
    fn submissions_of(numbered: Json<Vec<(&TaskId, u32)>>) -> Vec<SubmissionRow> = query_as.fetch_all(
        "SELECT s.* FROM json_each(?) wanted JOIN submissions s ON s.task = wanted.value ->> 0 AND s.number = wanted.value ->> 1");
    /// The approvals that wait to land, oldest first.
    fn landing_queue(project: &ProjectId) -> Vec<ApprovalRow> = query_as.fetch_all(
        "SELECT * FROM approvals WHERE id IN (
             SELECT max(a.id) FROM tasks t JOIN approvals a ON a.task = t.id
             WHERE t.project = ? AND t.state = 'landing' GROUP BY t.id)
         ORDER BY id");
    /// The oldest first.
    fn in_review(project: &ProjectId, target: &str, most: i64) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks WHERE project = ? AND state = 'review' AND target = ? ORDER BY position LIMIT ?");
    /// Those in review whose submission does not start from `tip`.
    fn in_review_behind(project: &ProjectId, target: &str, tip: &str) -> Vec<TaskRow> = query_as.fetch_all(
        "SELECT * FROM whole_tasks t WHERE project = ? AND state = 'review' AND target = ?
         AND (SELECT base FROM submissions WHERE task = t.id AND number = t.submission) != ? ORDER BY position");
    fn passed_at(project: &ProjectId, key: &str) -> Option<i64> =
        query_scalar.fetch_optional("SELECT at FROM green_trees WHERE project = ? AND key = ?");
    fn note_green(project: &ProjectId, key: &str, at: i64) -> i64 =
        query_scalar.fetch_one("INSERT OR REPLACE INTO green_trees VALUES (?, ?, ?) RETURNING at");
    fn forget_green(project: &ProjectId, key: &str) -> Option<i64> =
        query_scalar.fetch_optional("DELETE FROM green_trees WHERE project = ? AND key = ? RETURNING at");
    /// The tip that Coppice put `commit` on, if it did.
    fn landed_on(commit: &str) -> Option<String> =
        query_scalar.fetch_optional("SELECT onto FROM approvals WHERE candidate = ? AND onto IS NOT NULL");
    fn onto_for(task: &TaskId, commit: &str) -> Option<String> =
        query_scalar.fetch_optional("SELECT onto FROM approvals WHERE task = ? AND candidate = ? AND onto IS NOT NULL");
    fn review_notes(task: &TaskId) -> Option<ReviewNotesRow> =
        query_as.fetch_optional("SELECT * FROM review_notes WHERE task = ?");

    fn devices() -> Vec<DeviceRow> = query_as.fetch_all("SELECT * FROM devices ORDER BY id");
    fn device_with_key(key_hash: &str) -> Option<DeviceRow> =
        query_as.fetch_optional("SELECT * FROM devices WHERE key_hash = ?");
    fn add_device(name: &str, key_hash: &str, at: i64) -> DeviceRow =
        query_as.fetch_one("INSERT INTO devices (name, key_hash, created_at) VALUES (?, ?, ?) RETURNING *");
    fn see_device(at: i64, id: i64) -> Option<i64> =
        query_scalar.fetch_optional("UPDATE devices SET last_seen_at = ? WHERE id = ? RETURNING id");
    fn drop_device(id: i64) -> Option<i64> = query_scalar.fetch_optional("DELETE FROM devices WHERE id = ? RETURNING id");

    fn next_approval() -> i64 = query_scalar.fetch_one("SELECT coalesce(max(id), 0) + 1 FROM approvals");

    fn verifications(task: &TaskId) -> Vec<VerificationRow> =
        query_as.fetch_all("SELECT * FROM verifications WHERE task = ? ORDER BY id");
    fn next_verification() -> i64 = query_scalar.fetch_one("SELECT coalesce(max(id), 0) + 1 FROM verifications");

    fn message(id: i64) -> Option<MessageRow> = query_as.fetch_optional("SELECT * FROM messages WHERE id = ?");
    fn messages(task: &TaskId) -> Vec<MessageRow> =
        query_as.fetch_all("SELECT * FROM messages WHERE task = ? ORDER BY id");
    fn queued_messages(task: &TaskId) -> Vec<MessageRow> =
        query_as.fetch_all("SELECT * FROM messages WHERE task = ? AND receipt = 'queued' ORDER BY id");
    fn next_message() -> i64 = query_scalar.fetch_one("SELECT coalesce(max(id), 0) + 1 FROM messages");

    fn item(id: i64) -> Option<InboxRow> = query_as.fetch_optional("SELECT * FROM inbox WHERE id = ?");
    fn paused_and_stuck_items() -> Vec<InboxRow> = query_as.fetch_all(
        "SELECT * FROM inbox INDEXED BY open_inbox WHERE closed_at IS NULL AND kind IN ('paused', 'stuck')");
    fn open_items(task: &TaskId) -> Vec<InboxRow> =
        query_as.fetch_all("SELECT * FROM inbox WHERE task = ? AND closed_at IS NULL ORDER BY id");
    fn inbox(project: &ProjectId) -> Vec<InboxRow> = query_as.fetch_all(
        "SELECT i.* FROM inbox i INDEXED BY open_inbox CROSS JOIN tasks t ON t.id = i.task
         WHERE t.project = ? AND i.closed_at IS NULL ORDER BY i.id");
    fn batch_has_notice(batch: Option<&BatchId>, text: &str) -> bool = query_scalar.fetch_one(
        "SELECT EXISTS (SELECT 1 FROM inbox i INDEXED BY open_inbox CROSS JOIN tasks t ON t.id = i.task
         WHERE t.batch = ? AND i.text = ? AND i.closed_at IS NULL)");
    fn project_has_hold(project: &ProjectId, text: &str) -> bool = query_scalar.fetch_one(
        "SELECT EXISTS (SELECT 1 FROM inbox i INDEXED BY open_inbox CROSS JOIN tasks t ON t.id = i.task
         WHERE t.project = ? AND i.kind = 'held' AND i.text = ? AND i.closed_at IS NULL)");
    fn next_item() -> i64 = query_scalar.fetch_one("SELECT coalesce(max(id), 0) + 1 FROM inbox");

    fn events(project: &ProjectId, after: i64, notable_only: bool) -> Vec<EventRow> = query_as.fetch_all(
        "SELECT * FROM events WHERE project = ? AND seq > ? AND notable >= ? ORDER BY seq");
    /// The history of a project, or of just these tasks.
    fn history(project: &ProjectId, after: i64, since: i64, tasks: Option<Json<Vec<TaskId>>>) -> Vec<NamedEvent> = query_as.fetch_all(
        "SELECT e.*, t.name FROM events e CROSS JOIN tasks t ON t.id = e.task
         WHERE e.project = ?1 AND seq > ?2 AND at >= ?3 AND kind != 'activity' AND (?4 IS NULL OR task IN (SELECT value FROM json_each(?4)))
         ORDER BY seq LIMIT 10000");
    fn count_by_state() -> Vec<(State, u32)> = query_as.fetch_all("SELECT state, count(*) FROM tasks GROUP BY state");
    fn cursor() -> i64 = query_scalar.fetch_one("SELECT coalesce(max(seq), 0) FROM events");
}

impl Db {
    /// The questions of a task that the human or its coordinator has answered, as a list for a prompt.
    pub async fn answers_to(&mut self, task: &TaskId) -> Result<String> {
        let answered = |item: &InboxRow| Some(questions::exchange(&item.text, item.answer.as_ref()?));
        Ok(self.questions(task).await?.iter().filter_map(answered).collect())
    }

    pub async fn latest_submissions(&mut self, tasks: &[TaskRow]) -> Result<Vec<SubmissionRow>> {
        let numbered = tasks.iter().filter_map(|task| Some((&task.id, task.submission?))).collect();
        self.submissions_of(Json(numbered)).await
    }

    pub async fn spent(&mut self, batch: &BatchId) -> Result<Usage> {
        Ok(self.usages(batch).await?.iter().map(|spent| spent.total()).sum())
    }

    pub async fn task(&mut self, id: &TaskId) -> Result<TaskRow> {
        let missing = || {
            Error::new(
                ErrorCode::NotFound,
                format!("There is no task {id}"),
                "`coppice list` shows the tasks.",
            )
        };
        self.find_task(id).await?.ok_or_else(missing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tasks, events and the rest pile up for ever, and a new SQLite may plan a query differently.
    #[tokio::test]
    async fn no_query_reads_a_whole_table_but_those_of_projects_and_devices() {
        let folder = tempfile::tempdir().unwrap();
        let store = crate::store::Store::open(&folder.path().join("coppice.db")).await.unwrap();
        let mut db = store.read().await.unwrap();
        let mut scans = Vec::new();
        for (name, sql) in ALL {
            let explain = sqlx::AssertSqlSafe(format!("EXPLAIN QUERY PLAN {sql}"));
            let plan: Vec<(i64, i64, i64, String)> =
                sqlx::query_as(explain).fetch_all(&mut *db.0).await.unwrap();
            let is_whole =
                |step: &str| step.strip_prefix("SCAN ").is_some_and(|rest| !rest.contains([' ', '(']));
            scans.extend(plan.iter().filter(|step| is_whole(&step.3)).map(|_| *name));
        }
        assert_eq!(scans, ["projects", "devices"]);
    }
}
