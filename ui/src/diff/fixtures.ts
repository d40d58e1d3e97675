import type { Changes, FileChange } from "../api/generated";

export const file = (path: string, fields: Partial<FileChange> = {}): FileChange => ({
  path,
  old_path: null,
  status: "modified",
  binary: false,
  old_blob: "old",
  new_blob: "new",
  version: "1",
  viewed: false,
  generated: false,
  tests_removed: 0,
  additions: 1,
  deletions: 0,
  ...fields,
});

export const changes = (fields: Partial<Changes> = {}): Changes => ({
  submission: 1,
  previous: null,
  since: null,
  base: "b",
  head: "h",
  files: [],
  comments: [],
  sent_comments: [],
  ...fields,
});
