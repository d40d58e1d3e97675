-- The browsers that may act as the human. Only the SHA-256 of a key is kept.
CREATE TABLE devices (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    name         TEXT NOT NULL,
    key_hash     TEXT NOT NULL UNIQUE,
    created_at   INTEGER NOT NULL,
    last_seen_at INTEGER
) STRICT;

-- Line comments that have gone to the agent.
ALTER TABLE review_notes ADD COLUMN sent TEXT NOT NULL DEFAULT '[]';
