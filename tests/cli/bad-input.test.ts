import fs from "node:fs";
import { expect, test } from "vitest";
import { World } from "../support/world.ts";

test("bad input names its cause and a next step, and creates nothing", async () => {
  const world = new World();
  world.plans(1);
  world.agent("fine", "true");
  world.config('[agents.absent]\ncommand = ["no-such-program"]');
  world.config(
    `[agents.headless]\ncommand = ["${world.write(`${world.root}/headless`, "#!/no/such/shell\n", 0o755)}"]`,
  );
  world.write("notes/todo.txt", "x");
  world.write("big/huge.md", "x".repeat(1024 * 1024 + 1));
  world.write("odd/1.md", "# Fine");
  world.write("odd/2.md", "---\nagent: nobody\n---\n# Odd");
  world.git("init", "-q", "../unborn");
  world.write("../unborn/plans/a.md", "# A");
  const run = ["run", "plans", "--agent", "fine"];
  const create = ["new", "T", "--agent", "fine"];
  const cases = [
    [[...run, "--repo", world.env.HOME], "not_a_repository", "is not in a git repository"],
    [[...run, "--repo", "/no/such/folder"], "not_found", "/no/such/folder is missing"],
    [["run", "../unborn/plans", "--agent", "fine", "--repo", "../unborn"], "no_commits", "has no commits yet"],
    [["run", "notes", "--agent", "fine"], "no_plans", "No plans were found"],
    [["run", "missing", "--agent", "fine"], "no_plans", "missing"],
    [["run", "big", "--agent", "fine"], "limit_exceeded", "big/huge.md is over the limit of 1 MiB"],
    [["run", "odd", "--agent", "fine"], "unknown_agent", "odd/2.md: There is no agent called `nobody`"],
    [["run", "plans", "--agent", "nobody"], "unknown_agent", "`nobody`"],
    [["run", "plans", "--agent", "absent"], "missing_agent", "no-such-program"],
    [["run", "plans", "--agent", "headless"], "missing_agent", "/no/such/shell"],
    [["run", "plans"], "missing_agent", "`claude`"],
    [[...run, "--max-parallel", "0"], "invalid_input", "limit of 0"],
    [[...run, "--target", "nope"], "not_found", "no branch `nope`"],
    [[...run, "--model", "big"], "unsupported", "no way to be given a model"],
    [[...create, "--prompt", " "], "invalid_input", "The prompt is empty"],
    [[...create, "--prompt-file", "nope.md"], "invalid_input", "nope.md"],
    [[...create, "--prompt-file", "big/huge.md"], "limit_exceeded", "1 MiB"],
    [[...create, "--prompt", "x", "--after", "ghost"], "invalid_input", "`ghost`"],
    [["show", "ghost"], "not_found", "no task `ghost`"],
    [["report"], "invalid_input", "inside a task"],
  ];
  for (const [args, code, cause] of cases) {
    const result = await world.run([...args, "--json"]);
    expect(result.code, args.join(" ")).toBe(1);
    expect(JSON.parse(result.stdout).error, args.join(" ")).toEqual({
      code,
      message: expect.stringContaining(cause),
      hint: expect.stringMatching(/\w/),
    });
    expect(result.stderr).toContain(cause);
  }
  expect(await world.json("list")).toEqual([]);
  expect(await world.api("projects")).toEqual([]);
  expect(world.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  expect(world.exists(`${world.home}/worktrees`)).toBe(false);
});

test.each([
  ["max_agents = 3\n\nmax_waiting = = 1\n", "line 3"],
  ["# limits\nmax_agents = 0\n", "line 2 (`max_agents = 0`)"],
  ['[agents.a]\ncommand = ["sh"]\nmod = "print"\n', 'line 3 (`mod = "print"`): unknown field `mod`'],
  ['[agents.a]\r\ncommand = "sh"\r\n', "line 2"],
])("a broken config file is refused with its line: %j", async (config, where) => {
  const world = new World();
  world.write(`${world.home}/config.toml`, config);
  expect(await world.fails("new", "T", "--prompt", "x", "--agent", "a")).toContain(`config.toml, ${where}`);
  expect(await world.fails("doctor")).toContain(where);
  expect(await world.json("list")).toEqual([]);
});

test.each([
  ["a BOM and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["Windows-1252", (text) => Buffer.from(text, "latin1")],
])("config and plans saved with %s give the same result", async (_, save) => {
  const world = new World();
  world.write(
    `${world.home}/config.toml`,
    save('[agents.a]\ncommand = ["sh", "-c", "echo $WORD >word"]\nmode = "print"\nenv = { WORD = "café" }\n'),
  );
  world.write("plans/a.md", save("# Crème\n\nUse $HOME, `ticks` and {title}.\n"));
  const { tasks } = await world.json("run", "plans", "--agent", "a", "--template", "{plan}", "--follow");
  expect(await world.json("show", tasks[0].id)).toMatchObject({
    title: "Crème",
    branch: "coppice/creme",
    prompt: "# Crème\n\nUse $HOME, `ticks` and {title}.\n",
  });
  expect(await world.text("diff", tasks[0].id)).toContain("+café");
});

test("a damaged database is refused and left as it is", async () => {
  const world = new World();
  const database = `${world.home}/coppice.db`;
  world.write(database, "This is not a database, but it is the only copy.".repeat(100));
  const before = fs.readFileSync(database);
  expect(await world.fails("list")).toContain("cannot be read");
  expect(fs.readFileSync(database)).toEqual(before);
});

test("escape sequences in titles and summaries are printed as text", async () => {
  const world = new World();
  world.agent("sly", `touch file; coppice report --summary $'\\e]0;owned\\a'`);
  const task = await world.json("new", "\x1b[2Jwiped", "--prompt", "x", "--agent", "sly", "--follow");
  const printed = (await world.text("list")) + (await world.text("show", task.id));
  expect(printed).toContain("␛[2Jwiped");
  expect(printed).toContain("␛]0;owned");
});

test("the data folder and the socket are private, even under a path too long for a socket", async () => {
  const world = new World();
  world.agent("fine", "touch file");
  await world.text("engine", "start");
  const mode = (path) => fs.statSync(`${world.home}/${path}`).mode & 0o777;
  expect([mode("."), mode("run"), mode("run/engine.sock"), mode("coppice.db")]).toEqual([0o700, 0o700, 0o600, 0o600]);

  const env = { COPPICE_HOME: `${world.root}/${"long folder é ".repeat(10)}x` };
  world.write(`${env.COPPICE_HOME}/config.toml`, world.read(`${world.home}/config.toml`));
  const { stdout } = await world.run(["new", "T", "--prompt", "x", "--agent", "fine", "--follow", "--json"], { env });
  await world.run(["engine", "stop"], { env });
  expect(JSON.parse(stdout).state).toBe("review");
});
