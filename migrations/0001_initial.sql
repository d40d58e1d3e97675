-- The meaning of each column is documented on its row type, in crates/engine/src/store.

CREATE TABLE projects (
    id        TEXT PRIMARY KEY,
    path      TEXT NOT NULL UNIQUE,
    common    TEXT NOT NULL,
    opened_at INTEGER NOT NULL
) STRICT;

CREATE TABLE batches (
    id           TEXT PRIMARY KEY,
    project      TEXT NOT NULL REFERENCES projects,
    title        TEXT NOT NULL,
    key          TEXT,
    max_parallel INTEGER NOT NULL,
    ceiling      INTEGER,
    paused       INTEGER NOT NULL,
    held         INTEGER NOT NULL,
    rules        TEXT NOT NULL,
    created_at   INTEGER NOT NULL
) STRICT;
CREATE INDEX batches_by_key ON batches (project, key);

CREATE TABLE tasks (
    id            TEXT PRIMARY KEY,
    project       TEXT NOT NULL REFERENCES projects,
    name          TEXT NOT NULL,
    title         TEXT NOT NULL,
    role          TEXT NOT NULL,
    batch         TEXT REFERENCES batches,
    parent        TEXT REFERENCES tasks,
    owners        TEXT NOT NULL,
    after         TEXT NOT NULL,
    plan          TEXT,
    plan_hash     TEXT,
    conversation  INTEGER NOT NULL,
    token         TEXT NOT NULL UNIQUE,
    part          TEXT NOT NULL,

    agent         TEXT NOT NULL,
    model         TEXT,
    mode          TEXT NOT NULL,
    search_path   TEXT,
    settings      TEXT NOT NULL,
    timeout_s     INTEGER,
    max_parallel  INTEGER,
    ceiling       INTEGER,
    paused        INTEGER NOT NULL,

    state         TEXT NOT NULL,
    reason        TEXT,
    state_since   INTEGER NOT NULL,
    closed_from   TEXT,
    position      INTEGER NOT NULL,
    returned_at   INTEGER,
    retry_at      INTEGER,
    rate_limits   INTEGER NOT NULL,
    interruptions INTEGER NOT NULL,
    false_start   INTEGER NOT NULL,

    branch        TEXT NOT NULL,
    worktree      TEXT NOT NULL,
    checkout      TEXT NOT NULL,
    target        TEXT NOT NULL,
    base          TEXT,
    fork          TEXT NOT NULL,
    port          INTEGER,
    has_spare     INTEGER NOT NULL,

    run           INTEGER NOT NULL,
    process       TEXT NOT NULL,
    ending        TEXT,
    seen          TEXT NOT NULL,
    activity      TEXT,
    asking        TEXT,
    session       TEXT,
    transcript    TEXT,
    reply         TEXT,
    usage         TEXT NOT NULL,

    finishes      INTEGER NOT NULL,
    summary       TEXT,
    held          INTEGER NOT NULL,
    submission    INTEGER,
    reviewed      INTEGER,
    judged        INTEGER,
    rejections    INTEGER NOT NULL,
    landed        TEXT,
    reverted      TEXT,
    pull_request  TEXT,
    flag          TEXT,

    created_at    INTEGER NOT NULL,
    started_at    INTEGER,
    finished_at   INTEGER,
    version       INTEGER NOT NULL,
    UNIQUE (project, name)
) STRICT;
CREATE INDEX tasks_by_state ON tasks (state, checkout);
CREATE INDEX tasks_by_process ON tasks (process) WHERE process != 'none';
CREATE INDEX tasks_in_transit ON tasks (checkout) WHERE checkout IN ('leaving', 'returning');
CREATE INDEX tasks_with_spares ON tasks (has_spare) WHERE has_spare;
CREATE INDEX tasks_with_ports ON tasks (port) WHERE port IS NOT NULL AND state NOT IN ('landed', 'closed');
CREATE INDEX tasks_to_land ON tasks (project, target) WHERE landed IS NULL AND (checkout = 'ready' OR pull_request IS NOT NULL);
CREATE INDEX tasks_by_plan ON tasks (project, plan) WHERE plan IS NOT NULL;
CREATE INDEX tasks_by_age ON tasks (project, state, state_since);
CREATE INDEX tasks_by_parent ON tasks (parent);
CREATE INDEX tasks_by_batch ON tasks (batch, state);
CREATE INDEX tasks_by_position ON tasks (position);

-- Apart from tasks, which are read far more often.
CREATE TABLE prompts (
    task TEXT PRIMARY KEY REFERENCES tasks,
    text TEXT NOT NULL
) STRICT;

CREATE TABLE submissions (
    task       TEXT NOT NULL REFERENCES tasks,
    number     INTEGER NOT NULL,
    finish     INTEGER NOT NULL,
    head       TEXT NOT NULL,
    base       TEXT NOT NULL,
    summary    TEXT,
    stat       TEXT NOT NULL,
    checked    TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;

CREATE TABLE judgings (
    task    TEXT NOT NULL REFERENCES tasks,
    finish  INTEGER NOT NULL,
    key     TEXT NOT NULL,
    gate    TEXT NOT NULL,
    is_own  INTEGER NOT NULL,
    judge   TEXT REFERENCES tasks,
    verdict TEXT,
    PRIMARY KEY (task, finish, key)
) STRICT;
CREATE INDEX open_judgings ON judgings (task) WHERE verdict IS NULL;

CREATE TABLE runs (
    batch    TEXT PRIMARY KEY REFERENCES batches,
    state    TEXT NOT NULL,
    progress TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_state ON runs (state);

-- Apart from runs, which are read far more often.
CREATE TABLE scripts (
    batch  TEXT PRIMARY KEY REFERENCES batches,
    script TEXT NOT NULL
) STRICT;

CREATE TABLE approvals (
    id         INTEGER PRIMARY KEY,
    task       TEXT NOT NULL,
    submission INTEGER NOT NULL,
    target     TEXT NOT NULL,
    reverts    INTEGER NOT NULL,
    onto       TEXT,
    candidate  TEXT,
    created_at INTEGER NOT NULL,
    FOREIGN KEY (task, submission) REFERENCES submissions
) STRICT;
CREATE INDEX approvals_by_task ON approvals (task);
CREATE INDEX approvals_by_candidate ON approvals (candidate);

CREATE TABLE review_notes (
    task     TEXT PRIMARY KEY REFERENCES tasks,
    viewed   TEXT NOT NULL,
    comments TEXT NOT NULL
) STRICT;

CREATE TABLE trust (
    project     TEXT NOT NULL REFERENCES projects,
    fingerprint TEXT NOT NULL,
    trusted     INTEGER NOT NULL,
    PRIMARY KEY (project, fingerprint)
) STRICT;

CREATE TABLE messages (
    id         INTEGER PRIMARY KEY,
    task       TEXT NOT NULL REFERENCES tasks,
    sender     TEXT NOT NULL,
    text       TEXT NOT NULL,
    receipt    TEXT NOT NULL,
    reason     TEXT,
    vouched    INTEGER NOT NULL,
    sent_at    INTEGER,
    answers    INTEGER,
    reply      TEXT,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX messages_by_task ON messages (task, receipt);

CREATE TABLE inbox (
    id         INTEGER PRIMARY KEY,
    task       TEXT NOT NULL REFERENCES tasks,
    kind       TEXT NOT NULL,
    text       TEXT NOT NULL,
    options    TEXT NOT NULL,
    for_parent INTEGER NOT NULL,
    answer     TEXT,
    created_at INTEGER NOT NULL,
    closed_at  INTEGER
) STRICT;
CREATE INDEX open_inbox ON inbox (task) WHERE closed_at IS NULL;

CREATE TABLE events (
    seq      INTEGER PRIMARY KEY,
    project  TEXT NOT NULL REFERENCES projects,
    task     TEXT NOT NULL REFERENCES tasks,
    state    TEXT NOT NULL,
    activity TEXT,
    notable  INTEGER NOT NULL,
    at       INTEGER NOT NULL
) STRICT;
CREATE INDEX events_by_project ON events (project, seq);
