-- Each tree that has passed a check. `key` is a hash of the tree and of how it was checked.
CREATE TABLE green_trees (
    project TEXT NOT NULL REFERENCES projects,
    key     TEXT NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (project, key)
) STRICT;

CREATE INDEX tasks_by_version ON tasks (version);
