import { expect, test } from "vitest";
import { load, store } from "./storage";

test("a tab that saves leaves the drafts of another tab alone", () => {
  store({ drafts: { sent: "Yes", kept: "Because" } });
  load();
  localStorage.setItem("coppice.draft.other", "From another tab");
  localStorage.setItem("coppice.draft.kept", "Because it is late");
  store({ drafts: { kept: "Because", added: "New" } });
  expect(load().drafts).toEqual({ other: "From another tab", kept: "Because it is late", added: "New" });
});

test("a damaged layout does not cost the drafts", () => {
  localStorage.setItem("coppice.layout", "{");
  localStorage.setItem("coppice.draft.answer", "Yes");
  expect(load().drafts.answer).toBe("Yes");
});
