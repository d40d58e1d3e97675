-- What the human has settled for a whole project.
CREATE TABLE decisions (
    id         INTEGER PRIMARY KEY,
    project    TEXT NOT NULL REFERENCES projects,
    question   TEXT,
    text       TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX decisions_by_project ON decisions (project);

-- A task's plan, and where to look for edits to it.
CREATE TABLE plans (
    task     TEXT PRIMARY KEY REFERENCES tasks,
    text     TEXT NOT NULL,
    template TEXT,
    file     TEXT,
    offered  TEXT
) STRICT;

-- The worktrees that are in the trash.
CREATE TABLE trash (
    task  TEXT PRIMARY KEY REFERENCES tasks,
    bytes INTEGER NOT NULL
) STRICT;
CREATE INDEX trash_by_size ON trash (bytes, task);

ALTER TABLE inbox ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
CREATE INDEX questions ON inbox (task) WHERE kind = 'question';

ALTER TABLE submissions ADD COLUMN evidence TEXT;
ALTER TABLE submissions ADD COLUMN opinion TEXT;
