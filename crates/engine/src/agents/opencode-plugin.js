// Passes OpenCode's events to `coppice hook opencode`, one at a time and in order.
import { spawnSync } from "node:child_process";

export const Coppice = async () => {
  const helpers = new Set();
  return {
    event: async ({ event }) => {
      const about = event.properties ?? {};
      if (event.type === "session.created" && about.info?.parentID) helpers.add(about.info.id);
      const part = about.part;
      // A sub-agent's dialogs and tokens count. Its turn ending does not end its parent's.
      const own = !helpers.has(about.sessionID ?? part?.sessionID);
      const wanted =
        /^(permission|question)\./.test(event.type) ||
        part?.type === "step-finish" ||
        (own && (/^session\.(status|error)$/.test(event.type) || (part?.type === "text" && part.time?.end)));
      if (!wanted) return;
      spawnSync(`${process.env.COPPICE_HOME}/bin/coppice`, ["hook", "opencode"], { input: JSON.stringify(event) });
    },
  };
};
