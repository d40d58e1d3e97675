// The keys for reading a diff closely, and for trying the work.

import type { Binding } from "../commands/keys";

export const REVIEW_KEYS = {
  tryIt: { label: "Try it: run the work and open it", group: "Task", key: "a", decides: true },
  editor: { label: "Open in my editor", group: "Task", key: ".", decides: true },
  nextComment: { label: "Next comment", group: "Review", key: ";" },
  resolve: { label: "Resolve the comment", group: "Review", key: ":", decides: true },
  find: { label: "Find in the diff", group: "Review", chord: "f" },
  zoomIn: { label: "Zoom in", group: "Review", key: "=", withControl: true },
  zoomOut: { label: "Zoom out", group: "Review", key: "-", withControl: true },
  resetZoom: { label: "Reset the zoom", group: "Review", key: "0", withControl: true },
} satisfies Record<string, Binding>;
