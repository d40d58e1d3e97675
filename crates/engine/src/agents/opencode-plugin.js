// Passes OpenCode's events to `coppice hook opencode`, one at a time and in order.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";

export const Coppice = async ({ client }) => {
  const resume = process.env.COPPICE_RESUME;
  if (resume && existsSync(resume)) {
    const { session, text } = JSON.parse(readFileSync(resume, "utf8"));
    // Forgotten first, so that a reload of the plugin cannot send it again.
    delete process.env.COPPICE_RESUME;
    try {
      rmSync(resume);
    } catch {
      // In a sandbox its folder is read-only.
    }
    // Not awaited: the server answers only once its plugins have loaded.
    client.session.promptAsync({ path: { id: session }, body: { parts: [{ type: "text", text }] } });
  }
  const helpers = new Set();
  // A rule may be one word, which stands for every pattern. The last rule that matches decides.
  const asTable = (rule) => (typeof rule === "string" ? { "*": rule } : { ...rule });
  return {
    config: async (config) => {
      const permission = asTable(config.permission);
      permission.external_directory = asTable(permission.external_directory);
      for (const folder of JSON.parse(process.env.COPPICE_FOLDERS ?? "[]")) {
        permission.external_directory[`${folder}/*`] = "allow";
      }
      config.permission = permission;
    },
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
