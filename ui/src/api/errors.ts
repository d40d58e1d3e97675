import type { ApiError } from "./generated";

export type Explained = Pick<ApiError, "message" | "hint"> & Partial<Pick<ApiError, "code">>;

/** The engine's errors explain themselves; anything else is a fault in the window. */
export function explain(error: unknown): Explained {
  if (typeof error === "object" && error !== null && "code" in error && "hint" in error) return error as ApiError;
  return {
    message: error instanceof Error ? error.message : String(error),
    hint: "Try again, or reopen the window. Agents carry on without it.",
  };
}
