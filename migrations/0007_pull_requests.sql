-- The tasks whose pull requests are followed.
CREATE INDEX open_pull_requests ON tasks (position) WHERE open_phase = 'proposed' OR life ->> '$.proposal' IS NOT NULL;
