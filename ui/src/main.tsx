import "./design/tokens.css";
import "./design/base.css";
import "./design/controls.css";
import "./phone/phone.css";
import "./phone/views.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { isDesktop, launch } from "./api/backend";
import { App } from "./app/App";
import { isWithin } from "./commands/keys";
import { followTheme, loadTextFace } from "./design/theme";
import { followSelection } from "./phone/listing";
import { Paired } from "./phone/Paired";
import { followSize } from "./phone/size";
import { followEngine } from "./state/live";
import { queries, readAhead } from "./state/queries";
import { restore, save, showProject, useRemembered } from "./state/remembered";
import { loadFonts } from "./terminal/xterm";

const [start] = await Promise.all([launch(), followEngine()]);
restore(start.remembered);
// A phone ends a tab without warning.
if (!isDesktop) useRemembered.subscribe(() => void save());
followTheme();
followSize();
followSelection();
if (start.path === useRemembered.getState().repo) start.path = null;
// The first screen opens a repository named on the command line, and explains a bad one.
if (start.path) showProject(null);
// Awaited here, since React holds whatever suspends for 300 ms.
await Promise.all([readAhead(), loadFonts(), loadTextFace()]);

// The web view's own menu is of use only for text. Elsewhere it offers Back and Reload.
window.addEventListener("contextmenu", (event) => {
  const isOnSelection =
    event.target instanceof Node &&
    getSelection()?.isCollapsed === false &&
    getSelection()?.containsNode(event.target, true);
  if (isDesktop && !isWithin(event, "input, textarea") && !isOnSelection) event.preventDefault();
});

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <QueryClientProvider client={queries}>
      <Paired>
        <App start={start} />
      </Paired>
    </QueryClientProvider>,
  );
}
