// On a phone the Tasks view is either the list or one task's page.

import { create } from "zustand";
import { showView, useRemembered } from "../state/remembered";
import { isPhone } from "./size";

export const useListing = create(() => true);

export function showTaskList() {
  showView("tasks");
  useListing.setState(true);
}

/** Called once the remembered state is restored. */
export function followSelection() {
  useRemembered.subscribe((now, before) => {
    // Choosing a task makes a new map, even if it is the task that was chosen before.
    if (now.selected !== before.selected) useListing.setState(false);
    else if (now.view !== before.view || now.repo !== before.repo) useListing.setState(true);
    // A phone is picked up to catch up.
    if (isPhone() && before.repo === null && now.repo !== null) showView("home");
  });
}
