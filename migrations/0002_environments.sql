-- A task that is older than this has no stored environment, and works at the top of its worktree.
ALTER TABLE tasks ADD COLUMN environment TEXT;
ALTER TABLE tasks ADD COLUMN place TEXT NOT NULL DEFAULT '{}';
CREATE INDEX tasks_by_environment ON tasks (environment, state) WHERE environment IS NOT NULL;

ALTER TABLE submissions ADD COLUMN message TEXT;
ALTER TABLE approvals ADD COLUMN message TEXT;
