import { renderHook } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import type { InboxItem } from "../api/generated";
import { notify, setTitle } from "../api/tauri";
import { item, overview, task } from "../testing/fixtures";
import { useAttention } from "./attention";

const having = (...inbox: InboxItem[]) => overview([task("a", { title: "Export" })], { inbox });

test("only a new item for the human makes a notification, and only one", () => {
  const { rerender } = renderHook(useAttention, { initialProps: having(item(1)) });
  rerender(having(item(1), item(2, { for_parent: true })));
  expect(notify).not.toHaveBeenCalled();
  rerender(having(item(1), item(3, { text: "CSV?" })));
  rerender(having(item(1), item(3, { text: "CSV?" })));
  expect(vi.mocked(notify).mock.calls).toEqual([["Export", "CSV?"]]);
  expect(setTitle).toHaveBeenLastCalledWith("(2) shop – Coppice");
});
