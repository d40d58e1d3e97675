import { expect, test } from "vitest";
import {
  cached,
  copyToHome,
  evidenceOf,
  freshClone,
  PROJECT_TIMEOUT,
  type Project,
  runPlans,
  runUnattended,
  sampleWorld,
  shell,
  shellFails,
} from "../support/projects.ts";
import { ROOT } from "../support/world.ts";

/** A source file that exports `name`, and a test that `call` gives `result`. */
const tested = (folder, name, source, call, result) => ({
  [`packages/${folder}/src/${name}.js`]: source,
  [`packages/${folder}/test/${name}.test.js`]: `import assert from "node:assert/strict";
import test from "node:test";
import { ${name} } from "../src/${name}.js";

test("${name}", () => {
  assert.deepEqual(${call}, ${result});
});
`,
});

const project: Project = {
  settings: { setup: "pnpm install --frozen-lockfile", check: "pnpm test" },
  found: "pnpm test",
  skipped: ["README.md", "00-receipts.md"],
  work: [
    {
      plan: "01-tax.md",
      title: "Work out sales tax",
      files: tested(
        "money",
        "tax",
        "export const tax = (cents,percent) => Math.round(cents*percent/100)\n",
        "tax(999, 10)",
        "100",
      ),
      commit: "feat(money): work out sales tax",
    },
    {
      plan: "02-quantities.md",
      title: "Count quantities in the total",
      files: tested(
        "cart",
        "total",
        (text) => text.replace("item.cents", "item.cents * (item.quantity ?? 1)"),
        "total([{ cents: 200, quantity: 3 }, { cents: 50 }])",
        "650",
      ),
      newTests: "fail_without_change",
      commit: "fix(cart): count quantities\n\nThree of the same item were charged as one.",
    },
    {
      plan: "03-parse-prices.md",
      title: "Parse the prices that suppliers send",
      files: tested(
        "money",
        "parse",
        "export const parse = text => Math.round(text.slice(1)*100)\n",
        'parse("$12.50")',
        "1250",
      ),
      summary:
        "Added parse(), which turns a supplier's price such as $12.50 into whole cents, and covered it with a test in the money package.",
    },
    {
      plan: "04-free-shipping.md",
      title: "Free shipping from $50",
      files: tested(
        "cart",
        "shipping",
        'import { total } from "./total.js";\n\nexport const shipping = (items) => (total(items) >= 5000 ? 0 : 499);\n',
        "[shipping([{ cents: 4999 }]), shipping([{ cents: 5000 }])]",
        "[499, 0]",
      ),
      summary:
        "Shipping is now free from $50.\n\nThe new shipping() function charges 499 cents below that threshold and nothing at or above it, and both sides are tested.",
    },
    {
      // Its own package's test is brought up to date. The test that breaks is in the package that imports it.
      plan: "05-currency-code.md",
      title: "Show the currency code",
      files: {
        "packages/money/src/format.js": (text) => text.replace('"$"', '"USD "'),
        "packages/money/test/format.test.js": (text) => text.replace("$12", "USD 12"),
      },
      summary: "Prices now start with USD.",
      breaks: "a receipt shows the total",
    },
    {
      plan: "06-split-bills.md",
      title: "Split a bill",
      files: tested(
        "money",
        "split",
        "export const split = (cents, ways) => Array.from({ length: ways }, (_, n) => Math.floor((cents + n) / ways));\n",
        "split(100, 3)",
        "[33, 33, 34]",
      ),
    },
    {
      plan: "07-total-with-tax.md",
      title: "Add tax at the checkout",
      needs: "01-tax.md",
      files: tested(
        "cart",
        "checkout",
        `import { tax } from "@shop/money/tax";
import { total } from "./total.js";

export const checkout = (items, percent) => total(items) + tax(total(items), percent);
`,
        "checkout([{ cents: 1000 }], 8)",
        "1080",
      ),
      summary:
        "The checkout now adds sales tax to the cart's total, using the tax() function from the money package so that rounding stays in one place.",
    },
  ],
  commitAsUser(world, name) {
    world.write(`${name}.js`, "export const mine='yes'");
    world.git("add", `${name}.js`);
    expect(shellFails(world, "git commit -m 'Add a file'")).toContain("type may not be empty");
    world.git("commit", "-m", "chore: add a file");
    expect(world.git("show", `main:${name}.js`)).toBe('export const mine = "yes";');
  },
};

test(
  "a folder of plans lands in a pnpm workspace with husky, lint-staged and commitlint",
  async () => {
    const world = sampleWorld("node", { pnpm: `${ROOT}/node_modules/.bin/pnpm` });
    copyToHome(world, cached("node/store"), ".local/share/pnpm/store");
    world.write(`${world.env.HOME}/.npmrc`, "offline=true\nupdate-notifier=false\n");
    shell(world, "pnpm install --frozen-lockfile && git add -A && git commit -m 'feat: open the shop'");
    const start = world.git("rev-parse", "main");

    await runPlans(world, project);
    const bent = await evidenceOf(
      world,
      "bent",
      ["packages/money/src/tax.js", "/ 100", "/ 10"],
      ["packages/money/test/tax.test.js", "100)", "999)"],
      ["packages/cart/test/checkout.test.js", "1080", "1800"],
    );
    expect(bent).toEqual(["fail_without_change", "fail"]);

    shell(world, `pnpm exec commitlint --from ${start} --to main`);
    expect(world.git("show", "main:packages/money/src/parse.js")).toBe(
      "export const parse = (text) => Math.round(text.slice(1) * 100);",
    );
    for (const { plan, breaks } of project.work)
      expect(/status\W+done/i.test(world.git("show", `main:plans/${plan}`)), plan).toBe(!breaks);
    shell(world, `${project.settings.setup} && ${project.settings.check}`, { cwd: freshClone(world) });

    await runUnattended(world, project);
  },
  PROJECT_TIMEOUT,
);
