// Every view in turn, on the sample project held in mid-flight.

/** Starts the sample from the first screen, and pauses its queue with every kind of state present. */
export async function midFlight(world, window) {
  await window.click("Try the sample project");
  await window.sees("Coordinator", "[role=treeitem]");
  world.repo = (await world.api("projects"))[0].path;
  const asker = await world.until(({ tasks, inbox }) => {
    const question = inbox.find((item) => item.kind === "question" && !item.for_parent);
    return tasks.filter(({ state }) => state === "review").length > 2 && tasks.find(({ id }) => id === question?.task);
  });
  const { tasks } = await world.api("overview");
  const first = tasks.find(({ state }) => state === "review");
  await world.api("approve", { task: first.id });
  await world.api("stop", { tasks: [tasks.at(-1).id] });
  await world.untilTask(first, { state: "landed" });
  await world.api("set_limits", { of: asker.batch, paused: true });
  return asker;
}

/** Calls `look` with each view's name once that view is ready. */
export async function tour(window, asker, look) {
  const stops = [
    [
      "task",
      () => window.command(asker.title).then(() => window.press("1")),
      "[data-standing=live]",
      ".options button:enabled",
    ],
    ["plan", () => window.click("Plan"), ".markdown"],
    ["messages", () => window.click("Messages"), "[aria-label=Message]"],
    ["checks", () => window.click("Checks"), "[role=tabpanel][id$=checks] > *"],
    ["shell", () => window.click("Shell"), "[id$=shell] [data-standing=live]"],
    ["workers", () => window.click("Write the field guide").then(() => window.click("Workers")), ".worker"],
    ["inbox", () => window.press("i"), ".inbox-item button:enabled", "[data-standing=live]"],
    ["review", () => window.press("r"), ".diff-line", "main .button.primary:enabled"],
    ["grid", () => window.press("g"), ".tile [data-standing=live]"],
    ["timeline", () => window.press("l"), ".lanes [data-phase=review]"],
    ["settings-project", () => window.press(","), "[aria-label=Landing]"],
    ["settings-agents", () => window.press("2").then(() => window.click("Claude", "summary")), ".agent[open]"],
    ["settings-general", () => window.press("3"), "[aria-label=Limits]"],
    ["settings-storage", () => window.press("4"), ".disk"],
    ["settings-health", () => window.press("5"), ".finding"],
    ["new", () => window.press("n"), "[role=dialog] option"],
    ["import", () => window.press("p"), ".plan-list .item"],
    ["palette", () => window.press("Control+Shift+k"), ".palette .item"],
    ["keys", () => window.click("Keys"), ".keys"],
  ];
  for (const [name, go, ...ready] of stops) {
    await go();
    for (const selector of ready) await window.sees("", selector);
    await look(name);
    if ((await window.texts("[role=dialog]")).length > 0) await window.press("Escape");
    await window.seesNo("[role=dialog]");
  }
}
