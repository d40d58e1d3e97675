// Passes OpenCode's events to `coppice hook opencode`, one at a time and in order.
import { execFile, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";

const coppice = `${process.env.COPPICE_HOME}/bin/coppice`;
const transcript = process.env.COPPICE_TRANSCRIPT;
const tell = (event) => spawnSync(coppice, ["hook", "opencode"], { input: JSON.stringify({ ...event, transcript }) });
const record = (from, text) => appendFileSync(transcript, `${JSON.stringify({ from, text })}\n`, { mode: 0o600 });

/** Resolves with nothing if the questions could not be filed. */
const ask = (properties) =>
  new Promise((resolve) => {
    const hook = execFile(coppice, ["hook", "opencode"], (_, output) => resolve(output && JSON.parse(output)));
    hook.stdin.end(JSON.stringify({ type: "coppice.questions", properties }));
  });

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
  // It shows one request at a time, the oldest first. Among those of several sessions, its order is not known.
  let pending = [];
  function tellPending() {
    const is_ambiguous = pending.some(({ sessionID }) => sessionID !== pending[0].sessionID);
    if (pending.length > 0) tell({ type: "permission.asked", properties: pending[0], is_ambiguous });
  }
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
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!helpers.has(sessionID)) record("user", typed.map(({ text }) => text).join("\n"));
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!helpers.has(sessionID)) record("tool", `${tool} ${JSON.stringify(args).slice(0, 100)}`);
      const answers = tool === "question" && (await ask(args));
      if (answers) throw new Error(answers);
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
      if (part?.type === "text") record("agent", part.text);
      if (event.type === "permission.asked") {
        pending.push(about);
        if (pending.length === 1 || about.sessionID !== pending[0].sessionID) tellPending();
        return;
      }
      tell(event);
      if (event.type === "permission.replied") {
        pending = pending.filter(({ id }) => id !== about.requestID);
        tellPending();
      } else if (about.status?.type === "idle") pending = [];
    },
  };
};
