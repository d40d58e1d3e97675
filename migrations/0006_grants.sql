-- What the human has allowed for a whole batch.
CREATE TABLE grants (
    id         INTEGER PRIMARY KEY,
    project    TEXT NOT NULL REFERENCES projects,
    batch      TEXT NOT NULL REFERENCES batches,
    permission TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX grants_by_project ON grants (project);
