import { renderHook } from "@testing-library/react";
import { beforeEach, expect, test, vi } from "vitest";
import { notify, setTitle } from "../api/backend";
import type { InboxItem, Overview } from "../api/generated";
import { item, overview, task } from "../testing/fixtures";
import { needsOf, useAttention } from "./attention";

const shop = (...inbox: InboxItem[]) => overview([task("a", { title: "Export" })], { inbox });
const blog = (...inbox: InboxItem[]) => ({ ...shop(...inbox), project: { id: "b", name: "blog", path: "/blog" } });
const watch = (...initialProps: Overview[]) =>
  renderHook(
    ([shown, ...others]) =>
      useAttention(
        shown ? needsOf(shown, null) : null,
        others.map((other) => needsOf(other, null)),
      ),
    { initialProps },
  );

beforeEach(() => void vi.mocked(notify).mockClear());

test("only a new item for the human makes a notification, and only one", () => {
  const { rerender } = watch(shop(item(1)));
  rerender([shop(item(1), item(2, { for_parent: true }))]);
  expect(notify).not.toHaveBeenCalled();
  rerender([shop(item(1), item(3, { text: "CSV?" }))]);
  rerender([shop(item(1), item(3, { text: "CSV?" }))]);
  expect(vi.mocked(notify).mock.calls).toEqual([["Export", "CSV?"]]);
  expect(setTitle).toHaveBeenLastCalledWith("(2) shop – Coppice");
});

test("another project's news is counted and named, and switching to it is not news again", () => {
  const { rerender } = watch(shop(item(1)), blog());
  rerender([shop(item(1)), blog(item(2))]);
  rerender([blog(item(2)), shop(item(1))]);
  expect(vi.mocked(notify).mock.calls).toEqual([["blog: Export", "Which?"]]);
  expect(setTitle).toHaveBeenLastCalledWith("(2) blog – Coppice");
});

test("a project with the same id and path on a host is another project", () => {
  const { rerender } = renderHook((far) => useAttention(needsOf(shop(item(1)), null), [needsOf(far, "box")]), {
    initialProps: shop(),
  });
  rerender(shop(item(1)));
  expect(vi.mocked(notify).mock.calls).toEqual([["shop on box: Export", "Which?"]]);
  expect(setTitle).toHaveBeenLastCalledWith("(2) shop – Coppice");
});
