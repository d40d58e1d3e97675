import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import { OverviewContext } from "../state/queries";
import { item, overview, show, task } from "../testing/fixtures";
import { InboxView } from "./InboxView";

test("a question with a recommendation leaves the screen when the next item is shown", async () => {
  const inbox = [item(1, { text: "First?", recommended: ["Red"] }), item(2, { task: "b", text: "Second?" })];
  show(
    <OverviewContext value={overview([task("a", { run: 0 }), task("b", { run: 0 })], { inbox })}>
      <InboxView />
    </OverviewContext>,
  );
  await userEvent.keyboard("j");
  const shown = document.querySelector(".inbox-item")?.textContent;
  expect(shown).toContain("Second?");
  expect(shown).not.toContain("First?");
  expect(screen.getAllByRole("textbox")).toHaveLength(1);
});
