// GitHub and GitLab on the loopback, for the real `gh` and `glab`. Each answers as its documentation says, from one
// list of pull requests, and its repositories are bare ones on the disk.

import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { ROOT, World, which } from "./world.ts";

const nodes = (list) => ({ nodes: list });
const PAGE = 100;

function github(forge, url, body) {
  const { query = "", variables = {} } = body;
  const page = (number) => `http://github.localhost/acme/shop/pull/${number}`;
  const data = (data) => ({ json: { data } });
  const view = (request) => ({
    id: String(request.number),
    number: request.number,
    state: request.state.toUpperCase(),
    isDraft: request.draft,
    mergeable: request.conflicts ? "CONFLICTING" : "MERGEABLE",
    mergeStateStatus: "BLOCKED",
    headRefOid: forge.headOf(request),
    mergeCommit: request.merged && { oid: request.merged },
    comments: nodes([]),
    reviews: nodes(
      request.comments.map(({ by, canPush, text }, id) => ({
        id: `review-${id}`,
        body: "",
        state: "COMMENTED",
        author: { login: by },
        authorCanPushToRepository: canPush,
        comments: nodes([{ id: `comment-${id}`, body: text, path: "file", line: 1 }]),
      })),
    ),
    commits: nodes([
      { commit: { statusCheckRollup: { contexts: nodes([check(forge.ciOf(request))].filter(Boolean)) } } },
    ]),
  });
  const check = (ci) =>
    ci && {
      name: "test",
      status: ci === "running" ? "IN_PROGRESS" : "COMPLETED",
      conclusion: ci === "failed" ? "FAILURE" : null,
      databaseId: 5,
      detailsUrl: "http://github.localhost/acme/shop/actions/runs/4/job/5",
    };
  const issue = (issue) => ({
    ...issue,
    state: "OPEN",
    url: `http://github.localhost/acme/shop/issues/${issue.number}`,
  });

  if (url.pathname === "/repos/acme/shop/actions/jobs/5/logs")
    return {
      text: `2026-01-05T10:00:00.0000000Z ${forge.log}\n2026-01-05T10:00:01.0000000Z ##[error]Exit 1\nCleaning up`,
    };
  if (query.includes("createPullRequest")) {
    const { headRefName, title, body, draft } = variables.input;
    const [owner, branch] = headRefName.includes(":") ? headRefName.split(":") : ["acme", headRefName];
    const { number } = forge.open({ owner, branch, title, body, draft });
    return data({ createPullRequest: { pullRequest: { id: "P", url: page(number) } } });
  }
  if (query.includes("enablePullRequestAutoMerge")) {
    forge.autoMerged.push(variables.input.expectedHeadOid);
    return data({ enablePullRequestAutoMerge: { clientMutationId: null } });
  }
  if (query.includes("...Fields")) {
    const numbers = [...query.matchAll(/pullRequest\(number: (\d+)\)/g)].map(([, number]) => Number(number));
    const each = forge.look(numbers).map((request) => [`p${request.number}`, view(request)]);
    return data({ repository: { squashMergeAllowed: true, ...Object.fromEntries(each) } });
  }
  const types = [...query.matchAll(/(\w+):\s*__type/g)].map(([, name]) => [name, { fields: [] }]);
  if (types.length > 0) return data(Object.fromEntries(types));
  if (variables.pr_number) return data({ repository: { pullRequest: view(forge.requests[variables.pr_number - 1]) } });
  if (query.includes("search(")) {
    const found = forge.find(variables.query.match(/label:"?([^" ]+)/)?.[1]);
    const start = Number(variables.after ?? 0);
    const pageInfo = { hasNextPage: start + PAGE < found.length, endCursor: String(start + PAGE) };
    const listed = found.slice(start, start + PAGE).map(({ label, ...rest }) => issue(rest));
    return data({
      repository: { hasIssuesEnabled: true },
      search: { issueCount: found.length, pageInfo, nodes: listed },
    });
  }
  const defaultBranchRef = { name: "main" };
  if (query.includes("pullRequests")) return data({ repository: { pullRequests: nodes([]), defaultBranchRef } });
  return data({
    repository: { id: "R", name: "shop", owner: { login: "acme" }, defaultBranchRef, viewerPermission: "WRITE" },
  });
}

function gitlab(forge, url, body) {
  const path = url.pathname.replace(/^\/api(\/v4)?\//, "");
  const view = (request) => ({
    iid: String(request.number),
    state: request.state === "open" ? "opened" : request.state,
    draft: request.draft,
    conflicts: request.conflicts,
    diffHeadSha: forge.headOf(request),
    mergeCommitSha: request.merged,
    headPipeline: forge.ciOf(request) && {
      id: "gid://gitlab/Ci::Pipeline/4",
      status: forge.ciOf(request).toUpperCase(),
      project: { fullPath: "acme/shop" },
    },
    notes: nodes(
      request.comments.map(({ by, canPush, text }, id) => ({
        id: `gid://gitlab/DiffNote/${id}`,
        body: text,
        resolvable: true,
        maxAccessLevelOfAuthor: canPush ? "Developer" : "Reporter",
        author: { username: by },
        position: { filePath: "file", newLine: 1 },
      })),
    ),
  });
  if (path.startsWith("graphql")) {
    const numbers = JSON.parse(body.query.match(/iids: (\[.*?\])/)[1]).map(Number);
    return { json: { data: { project: { mergeRequests: nodes(forge.look(numbers).map(view)) } } } };
  }
  const [, owner, rest] = path.match(/^projects\/(\w+)%2Fshop(.*)/);
  if (rest === "") return { json: { id: owner === "acme" ? 1 : 2 } };
  if (rest === "/pipelines/4/jobs") return { json: [{ id: 5, name: "test", allow_failure: false }] };
  if (rest === "/jobs/5/trace") return { text: `\x1b[31m${forge.log}\x1b[0m` };
  if (rest.endsWith("/merge")) return { json: { ok: forge.autoMerged.push(body.sha) } };
  if (rest === "/merge_requests" && !body.title) return { json: [] };
  if (rest === "/merge_requests" && String(body.target_project_id) === "1") {
    const [draft, title] = [body.title.startsWith("Draft: "), body.title.replace("Draft: ", "")];
    const { number } = forge.open({ owner, branch: body.source_branch, title, body: body.description, draft });
    return { json: { web_url: `http://gitlab.test/acme/shop/-/merge_requests/${number}` } };
  }
  const found = forge.find(url.searchParams.get("labels"));
  const page = Number(url.searchParams.get("page") ?? 1);
  url.searchParams.set("page", String(page + 1));
  const issue = ({ number, title, body }) => ({
    iid: number,
    title,
    description: body,
    state: "opened",
    web_url: `http://gitlab.test/acme/shop/-/issues/${number}`,
  });
  const headers = page * PAGE < found.length ? { link: `<${url}>; rel="next"` } : {};
  return { json: found.slice((page - 1) * PAGE, page * PAGE).map(issue), headers };
}

export const FORGES = {
  github: { answer: github, host: "github.localhost", tool: () => ["gh", which("gh")] },
  gitlab: {
    answer: gitlab,
    host: "gitlab.test",
    tool() {
      const fetched = `${ROOT}/node_modules/.cache/coppice-tests/glab/env/bin/glab`;
      return ["glab", fs.existsSync(fetched) ? fetched : which("glab")];
    },
  },
};

export class Forge {
  requests = [];
  issues = [];
  /** The numbers that each look asked about. */
  looks = [];
  autoMerged = [];
  log = "expected 2 to be 3";
  /** While this is set, every request is refused: { status, message }. */
  refusal = null;
  refused = 0;
  #waiting = [];

  /** A world whose repository is a clone of acme/shop, or with `fork` of mine/shop, and lands by pull request. */
  static async start(kind, { fork = false, files = {} } = {}) {
    const [world, forge] = [new World(), new Forge()];
    const { answer, host, tool } = FORGES[kind];
    forge.world = world;
    const server = http.createServer(async (request, response) => {
      const body = JSON.parse((await text(request)) || "{}");
      const { refusal } = forge;
      if (refusal) forge.refused += 1;
      const url = new URL(request.url, `http://${request.headers.host}`);
      const reply = refusal ? { json: { message: refusal.message } } : answer(forge, url, body);
      const type = reply.json ? "application/json" : "text/plain";
      response.writeHead(refusal?.status ?? 200, { "content-type": type, ...reply.headers });
      response.end(reply.text ?? JSON.stringify(reply.json));
      for (const wake of forge.#waiting.splice(0)) wake();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const address = `127.0.0.1:${server.address().port}`;

    // gh speaks plain HTTP to this one host name.
    if (kind === "github")
      Object.assign(world.env, {
        GH_HOST: host,
        GH_REPO: "acme/shop",
        GH_TOKEN: "dummy",
        // gh keeps a server's answers here for a day.
        TMPDIR: world.root,
        HTTP_PROXY: `http://${address}`,
      });
    const settings = `telemetry: false\nhosts:\n  ${host}:\n    token: dummy\n    api_protocol: http\n    api_host: ${address}\n`;
    world.write(`${world.env.HOME}/.config/glab-cli/config.yml`, settings, 0o600);
    const [name, program] = tool();
    fs.symlinkSync(program, `${world.bin}/${name}`);

    if (Object.keys(files).length) world.commit(files);
    for (const [remote, owner] of Object.entries(fork ? { origin: "mine", upstream: "acme" } : { origin: "acme" })) {
      world.git("clone", "-q", "--bare", ".", forge.bare(owner));
      world.git("remote", "add", remote, `http://${host}/${owner}/shop.git`);
      world.git("config", `url.${forge.bare(owner)}.insteadOf`, `http://${host}/${owner}/shop.git`);
    }
    // gh wants one remote that it knows the host of.
    world.git("remote", "add", "web", `http://${host}/acme/shop`);
    world.config("pull_request_poll_s = 1");
    await world.text("config", "project.land", "pull_request");
    return { world, forge };
  }

  bare = (owner = "acme") => `${this.world.root}/${owner}.git`;
  headOf = ({ owner, branch }) => this.world.git("-C", this.bare(owner), "rev-parse", branch);
  /** CI has an outcome for one commit. */
  ciOf = (request) => request.ci[this.headOf(request)] ?? null;
  find = (label) => this.issues.filter((issue) => issue.label === label);

  open(fields) {
    const request = {
      number: this.requests.length + 1,
      state: "open",
      conflicts: false,
      comments: [],
      ci: {},
      ...fields,
    };
    this.requests.push(request);
    return request;
  }

  look(numbers) {
    this.looks.push(numbers);
    return numbers.map((number) => this.requests[number - 1]);
  }

  /** Waits until `check` holds, and looks again after each request. */
  async until(check) {
    while (!check()) await new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Waits until a look that began after this call has been acted on. */
  lookedAgain() {
    const wanted = this.looks.length + 2;
    return this.until(() => this.looks.length >= wanted);
  }

  /** Has a teammate change `branch` of acme/shop in a clone of their own, and returns the new commit. */
  push(branch, change) {
    const clone = fs.mkdtempSync(`${this.world.root}/teammate-`);
    const git = (...args) => this.world.git("-C", clone, ...args);
    git("clone", "-q", "--branch", branch, this.bare(), ".");
    change(git, clone);
    git("add", "-A");
    git("commit", "-qm", "A teammate's commit");
    git("push", "-q", "origin", branch);
    return git("rev-parse", "HEAD");
  }

  squash(request) {
    request.merged = this.push("main", (git) => {
      git("fetch", "-q", this.bare(request.owner), request.branch);
      git("merge", "-q", "--squash", "FETCH_HEAD");
    });
    request.state = "merged";
  }
}
