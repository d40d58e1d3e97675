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

/** A new module that defines `name`, and a test that asserts `claim`. */
const tested = (name, source, claim) => ({
  [`src/notes/${name}.py`]: source,
  [`tests/test_${name}.py`]: `from notes.${name} import ${name}\n\n\ndef test_${name}():\n    assert ${claim}\n`,
});

// A check that imported the user's checkout would fail every good task, and pass the broken one.
const project: Project = {
  settings: { setup: "uv sync && uv run pre-commit install", check: "pytest" },
  found: "uv run pytest",
  skipped: ["README.md", "1.0-titles.md"],
  work: [
    {
      plan: "1.1-tags.md",
      title: "1.1 Find tags",
      files: tested(
        "tags",
        'def tags(text):\n    return [word[1:] for word in text.split() if word.startswith("#")]',
        'tags("Buy milk #home #today") == ["home", "today"]',
      ),
      commit: "Find a note's tags",
    },
    {
      plan: "1.2-empty-notes.md",
      title: "1.2 Empty notes crash the list",
      files: {
        "src/notes/title.py": (text) => text.replace("[0]", '[0] if text else "Untitled"'),
        "tests/test_title.py": (text) => `${text}\n\ndef test_an_empty_note():\n    assert title("") == "Untitled"\n`,
      },
      newTests: "fail_without_change",
      commit: "Give empty notes a title",
    },
    {
      // The file has no final newline, so the hook fixes it and refuses the commit.
      plan: "1.3-slugs.md",
      title: "1.3 Slugs for file names",
      files: tested(
        "slug",
        'def slug(text):\n    return "-".join(text.lower().split())',
        'slug("Weekly Shopping") == "weekly-shopping"',
      ),
      summary:
        "Added slug(), which puts a title in lower case and joins its words with hyphens so that it can be used as a file name, with a test.",
    },
    {
      plan: "1.4-reading-time.md",
      title: "1.4 Reading time",
      files: tested(
        "minutes",
        "from math import ceil\n\nfrom notes.words import words\n\n\ndef minutes(text):\n    return ceil(len(words(text)) / 200)\n",
        'minutes("word " * 201) == 2',
      ),
      summary:
        "Reading time is done.\n\nThe new minutes() function counts a note's words, divides them by 200 and rounds up, so a short note takes one minute.",
    },
    {
      plan: "1.5-faster-split.md",
      title: "1.5 Split words faster",
      files: { "src/notes/words.py": (text) => text.replace("split()", 'split(" ")') },
      summary: "Words are now split on a single space.",
      breaks: "test_any_space_separates_words",
    },
    {
      plan: "1.6-open-items.md",
      title: "1.6 Open items",
      files: tested(
        "open_items",
        'def open_items(text):\n    return [line[4:] for line in text.splitlines() if line.startswith("[ ] ")]\n',
        'open_items("[x] milk\\n[ ] eggs") == ["eggs"]',
      ),
    },
    {
      plan: "1.7-search.md",
      title: "1.7 Search by tag",
      needs: "1.1-tags.md",
      files: tested(
        "search",
        "from notes.tags import tags\n\n\ndef search(notes, tag):\n    return [note for note in notes if tag in tags(note)]\n",
        'search(["Milk #home", "Report #work"], "work") == ["Report #work"]',
      ),
      summary:
        "Added search(), which keeps the notes that carry a given tag. It builds on tags(), so both agree on what counts as a tag.",
    },
  ],
  commitAsUser(world, name) {
    world.write(`${name}.txt`, "Mine");
    const commit = `git add ${name}.txt && git commit -m 'Add a file'`;
    expect(shellFails(world, commit)).toContain("files were modified by this hook");
    shell(world, commit);
    expect(shell(world, `git show main:${name}.txt`)).toBe("Mine\n");
  },
};

test(
  "a folder of plans lands in a uv project with pre-commit, while the user's virtual environment is active",
  async () => {
    const world = sampleWorld("python", {
      uv: cached("python/venv/bin/uv"),
      python3: cached("python/venv/bin/python3"),
    });
    copyToHome(world, cached("python/wheels"), "wheels");
    world.write(
      `${world.env.HOME}/.config/uv/uv.toml`,
      `offline = true\nno-index = true\nfind-links = ["${world.env.HOME}/wheels"]\n`,
    );
    const inactive = { ...world.env };
    shell(world, project.settings.setup);
    Object.assign(world.env, { VIRTUAL_ENV: `${world.repo}/.venv`, PATH: `${world.repo}/.venv/bin:${world.bin}` });
    shell(world, "pytest && git add -A && git commit -m 'Start the notes library'");

    await runPlans(world, project);
    const bent = await evidenceOf(
      world,
      "bent",
      ["src/notes/minutes.py", "200", "20"],
      ["tests/test_minutes.py", "== 2", "== 11"],
    );
    expect(bent).toEqual(["fail_without_change", "fail"]);

    expect(shell(world, "git show main:src/notes/slug.py")).toMatch(/\)\n$/);
    expect(shell(world, "python -c 'import notes; print(notes.__file__)'")).toBe(
      `${world.repo}/src/notes/__init__.py\n`,
    );
    const { setup, check } = project.settings;
    expect(
      shell(world, `${setup} && . .venv/bin/activate && ${check}`, { cwd: freshClone(world), env: inactive }),
    ).toContain("8 passed");

    await runUnattended(world, project);
  },
  PROJECT_TIMEOUT,
);
