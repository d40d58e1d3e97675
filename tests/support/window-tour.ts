// Every view in turn, on the sample project held in mid-flight.

const ASKS_AS_IT_WORKS = `echo "Reading the pages in trees/"
echo "Two spellings are in use: Tilia × europaea and Tilia x europaea."
coppice ask "How should a hybrid's name be written?" --recommend 1 \\
  --option "Tilia × europaea" --describe "The multiplication sign, as botanists write it." \\
  --option "Tilia x europaea" --describe "The letter, which is easier to search for."`;

/** Starts the sample from the first screen, and pauses its queue with every kind of state present. */
export async function midFlight(world, window) {
  await window.click("Try the sample project");
  await window.sees("Coordinator", "[role=treeitem]");
  world.repo = (await world.api("projects"))[0].path;
  const interviewed = await world.until(({ tasks, inbox }) => {
    const question = inbox.find((item) => item.kind === "question" && !item.for_parent);
    return tasks.filter(({ state }) => state === "review").length > 2 && tasks.find(({ id }) => id === question?.task);
  });
  const { tasks } = await world.api("overview");
  const first = tasks.find(({ state }) => state === "review");
  await world.api("approve", { task: first.id });
  await world.api("stop", { tasks: [tasks.at(-1).id] });
  await world.untilTask(first, { state: "landed" });
  await world.api("set_limits", { of: interviewed.batch, paused: true });

  // No agent waits after an interview, so this task is the one with a live terminal.
  world.agent("scripted-editor", ASKS_AS_IT_WORKS, "interactive");
  const asker = await world.task("Check the Latin names", "scripted-editor");
  await world.until(({ inbox }) => inbox.some((item) => item.task === asker.id));
  return { asker, interviewed };
}

const stepTo = (window, title) =>
  window.until(title, async () => (await window.texts("main h1")).includes(title) || window.press("j"));

/** Calls `look` with each view's name once that view is ready. */
export async function tour(window, { asker, interviewed }, look) {
  const stops = [
    [
      "task",
      () => window.command(asker.title).then(() => window.press("1")),
      "[data-standing=live]",
      ".options button:enabled",
    ],
    ["messages", () => window.click("Messages"), "[aria-label=Message]"],
    ["checks", () => window.click("Checks"), "[role=tabpanel][id$=checks] > *"],
    ["shell", () => window.click("Shell"), "[id$=shell] [data-standing=live]"],
    ["plan", () => window.command(interviewed.title).then(() => window.click("Plan", "[role=tab]")), ".markdown"],
    ["workers", () => window.command("Write the field guide").then(() => window.click("Workers")), ".worker"],
    ["selection", () => window.command("Select all listed tasks"), ".chosen-row"],
    ["home", () => window.press("h"), ".home-group .home-row"],
    [
      "inbox",
      () => window.press("i").then(() => stepTo(window, interviewed.title)),
      ".inbox-item .options button:enabled",
      ".inbox-plan .markdown",
    ],
    ["review", () => window.press("r"), ".diff-line", "main .button.primary:enabled"],
    ["grid", () => window.press("g"), ".tile [data-standing=live]"],
    ["timeline", () => window.press("l"), ".lanes [data-phase=review]"],
    ["settings-project", () => window.press(","), "[aria-label=Landing]"],
    ["settings-agents", () => window.press("2").then(() => window.click("Claude", "summary")), ".agent[open]"],
    ["settings-sandboxes", () => window.press("3"), "[aria-label=Sandboxes]"],
    ["settings-general", () => window.press("4"), "[aria-label=Limits]"],
    ["settings-storage", () => window.press("5"), ".disk"],
    ["settings-health", () => window.press("6"), ".finding"],
    ["new", () => window.press("n"), "[role=dialog] option"],
    ["import", () => window.press("p"), ".plan-list .item"],
    ["palette", () => window.press("Control+Shift+k"), ".palette .item"],
    ["keys", () => window.click("Keys"), ".keys"],
  ];
  await visit(window, stops, look);
}

/** The same for the tasks of `addTroubles`, and for commenting with the mouse. */
export async function tourTroubles(window, look) {
  const open = (title, tab) => () => window.command(title).then(() => window.click(tab));
  async function comment() {
    await window.click("Comment on new line 2");
    await window.fill("Line comment", "Sort by species, as the printed guide does.");
  }
  const stops = [
    ["failed", open("Draw range maps", "Terminal"), "[data-standing=ended]"],
    ["stopped", open("Write a glossary", "Terminal"), "[data-standing=ended]"],
    ["rate-limited", open("Translate to French", "Terminal"), "[data-standing=live]"],
    ["permission", open("Resize the photos", "Messages"), ".message"],
    ["failed-check", open("Link related pages", "Checks"), ".check-log"],
    ["failed-check-changes", () => window.click("Changes"), ".diff-line"],
    ["failed-check-messages", () => window.click("Messages"), ".message"],
    ["inbox-failure", () => window.press("i").then(() => stepTo(window, "Link related pages")), ".xterm-rows"],
    ["pull-request", () => window.press("r").then(() => window.command("landing queue")), ".landings .task-link"],
    ["comment", () => stepTo(window, "Build the index").then(comment), ".writing"],
    ["comment-saved", () => window.click("Save"), ".diff-comment:not(.writing)"],
    ["comment-edit", () => window.click("Edit the comment"), ".writing"],
    ["send-back", () => window.click("Cancel").then(() => window.click("Request changes")), ".unsent"],
  ];
  await visit(window, stops, look);
  await window.click("Remove the comment");
  await window.click("Cancel");
  await window.command("landing queue");
}

/** The same for the run of `addPipeline`. */
export const tourPipeline = (window, look) =>
  visit(window, [["pipeline", () => window.command("new-chapter"), ".node[aria-current=step]"]], look);

/** And for the tasks of `addCompositions`. */
export async function tourCompositions(window, look) {
  const open = (title, tab) => () => window.command(title).then(() => window.click(tab, "[role=tab]"));
  const stops = [
    ["step", () => window.click("links", ".node-face"), ".check-log"],
    ["handed-on", () => window.click("Shell"), ".empty"],
    ["broken", () => window.command("photos"), ".node[aria-current=step]", ".notice.error"],
    ["resume", () => window.click("Resume…"), "[role=dialog] option"],
    ["race", () => window.click("Cover", "[role=treeitem]"), ".worker"],
    ["verdict", open("Write a key", "Checks"), ".verdict li"],
    [
      "run-pipeline",
      () => window.command("Run pipeline").then(() => window.choose("Agent", "writer")),
      "[role=dialog] .node",
    ],
    [
      "sandbox",
      () =>
        window
          .press(",")
          .then(() => window.click("Sandboxes"))
          .then(() => window.click("offline", "summary")),
      ".sandbox[open]",
    ],
  ];
  await visit(window, stops, look);
}

async function visit(window, stops, look) {
  for (const [name, go, ...ready] of stops) {
    await go();
    for (const selector of ready) await window.sees("", selector);
    await look(name);
    if ((await window.texts("[role=dialog]")).length > 0) await window.press("Escape");
    await window.seesNo("[role=dialog]");
  }
}
