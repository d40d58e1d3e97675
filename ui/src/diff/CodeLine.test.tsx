import { render } from "@testing-library/react";
import { expect, test } from "vitest";
import { CodeLine } from "./CodeLine";
import type { CodeRow } from "./rows";

test("markup in a line is text, and a character that would reorder it is spelled out", () => {
  const text = "<img src=x> admin\u202e// not";
  const row: CodeRow = { kind: "code", key: "1", path: "x", new: { kind: "added", text, after: 1 } };
  const { container } = render(<CodeLine row={row} split={false} newTokens={[{ text }]} onPoint={() => {}} />);
  expect(container.textContent).toBe("<img src=x> admin⟨U+202E⟩// not");
});
