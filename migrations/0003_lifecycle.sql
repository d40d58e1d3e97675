-- A task's phase becomes one typed value, and its workspace, runs and verifications get rows of their own.

ALTER TABLE runs RENAME TO pipeline_runs;
DROP INDEX runs_by_state;
CREATE INDEX pipeline_runs_by_state ON pipeline_runs (state);

CREATE TABLE workspaces (
    task         TEXT PRIMARY KEY REFERENCES tasks,
    branch       TEXT NOT NULL,
    path         TEXT NOT NULL,
    checkout     TEXT NOT NULL,
    target       TEXT NOT NULL,
    base         TEXT,
    fork         TEXT NOT NULL,
    port         INTEGER,
    holds_port   INTEGER NOT NULL,
    is_prewarmed INTEGER NOT NULL,
    is_closing   INTEGER NOT NULL,
    problem      TEXT
) STRICT;

-- Of two open tasks with the same ports, the one with a live agent keeps them. The other gets new ones when it needs them.
INSERT INTO workspaces
SELECT id, branch, worktree, checkout, target, base, fork, port,
       port IS NOT NULL AND state NOT IN ('landed', 'closed')
           AND row_number() OVER (PARTITION BY port ORDER BY state IN ('landed', 'closed'), process = 'none', rowid) = 1,
       has_spare, state = 'closed' AND checkout = 'ready', iif(state = 'closed', reason, NULL)
FROM tasks;
CREATE UNIQUE INDEX held_ports ON workspaces (port) WHERE holds_port;
CREATE INDEX workspaces_by_checkout ON workspaces (checkout, target);
CREATE INDEX closing_workspaces ON workspaces (is_closing) WHERE is_closing;
CREATE INDEX prewarmed_workspaces ON workspaces (is_prewarmed) WHERE is_prewarmed;

CREATE TABLE runs (
    task     TEXT NOT NULL REFERENCES tasks,
    number   INTEGER NOT NULL,
    process  TEXT NOT NULL,
    ending   TEXT,
    observed TEXT NOT NULL,
    activity TEXT,
    PRIMARY KEY (task, number)
) STRICT;
INSERT INTO runs
SELECT id, run, process, ending, json_remove(json_set(seen, '$.out_of_memory', seen ->> 'starved'), '$.starved'), activity
FROM tasks WHERE run > 0;
CREATE INDEX runs_by_process ON runs (process) WHERE process != 'none';

CREATE TABLE verifications (
    id          INTEGER PRIMARY KEY,
    task        TEXT NOT NULL REFERENCES tasks,
    occasion    TEXT NOT NULL,
    submission  INTEGER,
    is_setup    INTEGER NOT NULL,
    command     TEXT NOT NULL,
    passed      INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    created_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX verifications_by_task ON verifications (task);

CREATE TABLE new_tasks (
    id              TEXT PRIMARY KEY,
    project         TEXT NOT NULL REFERENCES projects,
    name            TEXT NOT NULL,
    title           TEXT NOT NULL,
    role            TEXT NOT NULL,
    batch           TEXT REFERENCES batches,
    parent          TEXT REFERENCES tasks,
    owners          TEXT NOT NULL,
    after           TEXT NOT NULL,
    plan            TEXT,
    plan_hash       TEXT,
    conversation    INTEGER NOT NULL,
    token           TEXT NOT NULL UNIQUE,
    composition     TEXT NOT NULL,

    agent           TEXT NOT NULL,
    model           TEXT,
    mode            TEXT NOT NULL,
    environment     TEXT,
    search_path     TEXT,
    place           TEXT NOT NULL,
    settings        TEXT NOT NULL,
    timeout_s       INTEGER,
    max_parallel    INTEGER,
    ceiling         INTEGER,
    paused          INTEGER NOT NULL,

    life            TEXT NOT NULL,
    position        INTEGER NOT NULL,
    retry_at        INTEGER,
    rate_limits     INTEGER NOT NULL,
    interruptions   INTEGER NOT NULL,
    false_start     INTEGER NOT NULL,

    asking          TEXT,
    session         TEXT,
    transcript      TEXT,
    reply           TEXT,
    usage           TEXT NOT NULL,

    summary         TEXT,
    submission      INTEGER,
    reviewed        INTEGER,
    reviewed_before INTEGER,
    flag            TEXT,

    created_at      INTEGER NOT NULL,
    version         INTEGER NOT NULL,

    -- These follow from `life`, for queries and indexes. `open_phase` looks through a closed task's phase.
    state           TEXT GENERATED ALWAYS AS (
                        CASE life ->> '$.phase.kind' WHEN 'reverting' THEN 'landing' WHEN 'reverted' THEN 'landed'
                        ELSE life ->> '$.phase.kind' END) STORED,
    open_phase      TEXT GENERATED ALWAYS AS (coalesce(life ->> '$.phase.from.kind', life ->> '$.phase.kind')) STORED,
    state_since     INTEGER GENERATED ALWAYS AS (life ->> '$.since') STORED,
    returned_at     INTEGER GENERATED ALWAYS AS (life ->> '$.phase.returned.at') STORED,
    UNIQUE (project, name)
) STRICT;

WITH noted AS (
    SELECT t.*, t.rowid AS place_in_table, coalesce(closed_from, state) AS open_state, coalesce(t.submission, 0) AS number,
           iif(state = 'closed', part ->> 'closed_reason', reason) AS words,
           coalesce(a.reverts, 0) AS reverts, iif(a.candidate IS NULL, 'false', 'true') AS is_moving
    FROM tasks t LEFT JOIN approvals a ON a.id = (SELECT max(id) FROM approvals WHERE task = t.id)
), caused AS (
    SELECT *, json_object('kind', 'told', 'text', coalesce(words, '')) AS cause,
           iif(words IS NULL, NULL, json_object('kind', 'told', 'text', words)) AS note
    FROM noted
), phased AS (
    SELECT *, CASE
        WHEN open_state = 'queued' THEN
            json_object('kind', 'queued', 'returned', json(iif(returned_at IS NULL, NULL, json_object('at', returned_at))))
        WHEN open_state = 'running' THEN json_object('kind', 'running')
        WHEN open_state = 'checking' AND part ->> 'passed_at' IS NOT NULL THEN
            json_object('kind', 'checking', 'stage', json_object('awaiting_rivals', json_object('passed_at', part ->> 'passed_at')))
        WHEN open_state = 'checking' THEN json_object('kind', 'checking', 'stage', iif(held, 'awaiting_gate', 'verifying'))
        WHEN open_state = 'review' AND part ->> 'undone' IS NOT NULL THEN
            json_object('kind', 'review', 'submission', number,
                        'note', json_object('kind', 'landing_undone', 'target', target, 'commit', part ->> 'undone'))
        WHEN open_state = 'review' THEN json_object('kind', 'review', 'submission', number, 'note', json(note))
        WHEN open_state = 'landing' AND reverts THEN
            json_object('kind', 'reverting', 'submission', number, 'commit', coalesce(landed, ''), 'is_moving', json(is_moving))
        WHEN open_state = 'landing' THEN
            json_object('kind', 'landing', 'submission', number, 'is_moving', json(is_moving), 'note', json(note))
        WHEN open_state = 'landed' AND reverted IS NOT NULL THEN
            json_object('kind', 'reverted', 'submission', number, 'commit', coalesce(landed, ''), 'by', reverted)
        WHEN open_state = 'landed' AND landed IS NULL AND pull_request IS NOT NULL THEN
            json_object('kind', 'proposed', 'submission', number, 'address', pull_request)
        WHEN open_state = 'landed' THEN
            json_object('kind', 'landed', 'submission', number, 'commit', coalesce(landed, ''), 'pull_request', pull_request, 'note', json(note))
        WHEN open_state = 'done' THEN json_object('kind', 'done', 'note', json(note))
        ELSE json_object('kind', open_state, 'cause', json(cause))
    END AS phase
    FROM caused
)
INSERT INTO new_tasks
SELECT id, project, name, title, role, batch, parent, owners, after, plan, plan_hash, conversation, token,
       json_remove(part, '$.closed_reason', '$.undone', '$.passed_at', '$.failed_attempts'),
       agent, model, mode, environment, search_path, place, settings, timeout_s, max_parallel, ceiling, paused,
       json_object(
           'phase', json(iif(state = 'closed',
               json_object('kind', 'closed', 'from', json(phase), 'is_restoring', json(iif(checkout = 'returning', 'true', 'false'))),
               phase)),
           'since', state_since, 'started_at', started_at, 'finished_at', finished_at, 'finishes', finishes,
           'rejections', rejections, 'failed_attempts', coalesce(part ->> 'failed_attempts', 0)),
       position, retry_at, rate_limits, interruptions, false_start, asking, session, transcript, reply, usage,
       summary, submission, reviewed, judged, flag, created_at, version
FROM phased ORDER BY place_in_table;

DROP TABLE tasks;
ALTER TABLE new_tasks RENAME TO tasks;
CREATE INDEX tasks_by_state ON tasks (state);
CREATE INDEX tasks_by_open_phase ON tasks (project, open_phase, state_since);
CREATE INDEX tasks_by_plan ON tasks (project, plan) WHERE plan IS NOT NULL;
CREATE INDEX tasks_by_age ON tasks (project, state, state_since);
CREATE INDEX tasks_by_parent ON tasks (parent);
CREATE INDEX tasks_by_batch ON tasks (batch, state);
CREATE INDEX tasks_by_position ON tasks (position);
CREATE INDEX tasks_by_environment ON tasks (environment, state) WHERE environment IS NOT NULL;

-- A task with its workspace and its latest run, as the engine reads it.
CREATE VIEW whole_tasks AS
SELECT t.rowid AS row, t.*, w.branch, w.path, w.checkout, w.target, w.base, w.fork, w.port, w.holds_port, w.is_prewarmed,
       w.is_closing, w.problem,
       coalesce(r.number, 0) AS number, coalesce(r.process, 'none') AS process, r.ending, coalesce(r.observed, '{}') AS observed, r.activity
FROM tasks t
JOIN workspaces w ON w.task = t.id
LEFT JOIN runs r ON r.task = t.id AND r.number = (SELECT max(number) FROM runs WHERE task = t.id);

ALTER TABLE events ADD COLUMN actor TEXT NOT NULL DEFAULT 'coppice';
ALTER TABLE events ADD COLUMN kind TEXT NOT NULL DEFAULT 'activity';
ALTER TABLE events ADD COLUMN cause TEXT;

-- An earlier event says only which state followed it. Who acted is filled in where just one party could have.
UPDATE events
SET kind = CASE
        WHEN before.state IS NULL THEN 'changed'
        WHEN events.state = 'running' THEN 'started'
        WHEN events.state = 'landing' THEN iif(before.state = 'landed', 'revert_requested', 'approved')
        WHEN events.state = 'closed' THEN 'closed'
        WHEN before.state = 'closed' THEN 'restored'
        WHEN events.state = 'failed' THEN 'failed'
        ELSE 'changed' END,
    actor = iif(events.state IN ('landing', 'closed') OR before.state = 'closed', 'human', 'coppice')
FROM (SELECT seq, lag(state) OVER (PARTITION BY task ORDER BY seq) AS state FROM events) AS before
WHERE before.seq = events.seq AND before.state IS NOT events.state;
