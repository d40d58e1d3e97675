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
import { rustPrograms } from "../support/rust.ts";

const withTest = (text, name, call, result) =>
  `${text}\n#[test]\nfn ${name}() {\n    assert_eq!(${call}, ${result});\n}\n`;

/** Adds a function to a module, with a test that `call` gives `result`. */
const adding = (signature, body, call, result) => (text) =>
  withTest(`${text}\npub fn ${signature} {\n    ${body}\n}\n`, `${call.split("(")[0]}_works`, call, result);

const project: Project = {
  settings: { check: "cargo test" },
  found: "cargo test --workspace",
  skipped: ["README.md", "000-file-lines.md"],
  work: [
    {
      plan: "001-minutes.md",
      title: "Show minutes",
      files: {
        "crates/units/src/time.rs": adding(
          "minutes(seconds: u64) -> String",
          'with_unit(seconds.div_ceil(60), "min")',
          "minutes(61)",
          '"2 min"',
        ),
      },
      commit: "Show times in minutes",
    },
    {
      plan: "002-one-file.md",
      title: 'Stop saying "1 files"',
      files: {
        "crates/units/src/count.rs": (text) =>
          withTest(
            text.replace('"files"', 'if count == 1 { "file" } else { "files" }'),
            "one_file_is_singular",
            "files(1)",
            '"1 file"',
          ),
      },
      newTests: "fail_without_change",
      commit: "Use the singular for one file",
    },
    {
      plan: "003-percentages.md",
      title: "Percentages: whole numbers only",
      files: {
        "crates/units/src/number.rs": adding(
          "percent(part: u64, whole: u64) -> String",
          'with_unit(part * 100 / whole, "%")',
          "percent(1, 3)",
          '"33 %"',
        ),
      },
      summary:
        "Added number::percent, which shows a part of a whole as a whole percentage, rounded down, and tested it on a third.",
    },
    {
      plan: "004-largest-file.md",
      title: "Find the largest file",
      files: {
        "crates/report/src/folder.rs": adding(
          "largest(sizes: &[u64]) -> Option<u64>",
          "sizes.iter().copied().max()",
          "largest(&[3, 9, 4])",
          "Some(9)",
        ),
      },
      summary:
        "The largest file can now be found.\n\nThe new folder::largest function returns the greatest of the sizes that it is given, or None when the folder is empty.",
    },
    {
      // The test binaries in the user's target/ still pass, so a check that reused them would too.
      plan: "005-binary-sizes.md",
      title: "Use binary kilobytes",
      files: { "crates/units/src/size.rs": (text) => text.replace("1000", "1024") },
      summary: "A kilobyte is now 1024 bytes.",
      breaks: "a_line_shows_the_size ... FAILED",
    },
    {
      plan: "006-hidden-files.md",
      title: "Recognise hidden files",
      files: {
        "crates/report/src/file.rs": adding(
          "is_hidden(name: &str) -> bool",
          "name.starts_with('.')",
          'is_hidden(".profile")',
          '!is_hidden("notes")',
        ),
      },
    },
    {
      plan: "007-time-left.md",
      title: "Say how long a transfer has left",
      needs: "001-minutes.md",
      files: {
        "crates/report/src/transfer.rs": adding(
          "time_left(bytes: u64, speed: u64) -> String",
          'format!("{} left", units::time::minutes(seconds_left(bytes, speed)))',
          "time_left(9000, 100)",
          '"2 min left"',
        ),
      },
      summary:
        "Added transfer::time_left, which works out the seconds that remain at the current speed and shows them in whole minutes.",
    },
  ],
  commitAsUser(world, name) {
    const file = "crates/units/src/lib.rs";
    world.write(file, `${world.read(file)}pub const ${name.toUpperCase().replace("-", "_")}:bool=true;\n`);
    expect(shellFails(world, "git commit -am 'Add a constant'")).toContain("Diff in");
    shell(world, "cargo fmt && git commit -am 'Add a constant'");
  },
  inspectCheck(log, label) {
    expect.soft(log, label).toContain("a_line_shows_the_size ... ok");
    expect.soft(log, label).not.toMatch(/Compiling\S* itoa/);
  },
};

test(
  "a folder of plans lands in a Cargo workspace, and checks reuse the dependency that the user has built",
  async () => {
    const world = sampleWorld("cargo", rustPrograms());
    copyToHome(world, cached("cargo/home/registry"), ".cargo/registry");
    world.write(`${world.env.HOME}/.cargo/config.toml`, "[net]\noffline = true\n");
    world.write(".git/hooks/pre-commit", "#!/bin/sh\nexec cargo fmt --check\n", 0o755);
    expect(shell(world, "cargo test")).toContain("Compiling itoa");
    shell(world, "git add -A && git commit -m 'Start the disk report'");

    await runPlans(world, project);
    const count = "crates/units/src/count.rs";
    expect(await evidenceOf(world, "bent", [count, '"file"', '"flie"'], [count, '"1 file"', '"1 flie"'])).toEqual([
      "fail_without_change",
      "fail",
    ]);
    expect(await evidenceOf(world, "empty", [count, "#[test]", "#[test]\nfn nothing() {}\n\n#[test]"])).toEqual([
      "pass_without_change",
      "unchanged",
    ]);

    const output = shell(world, project.settings.check, { cwd: freshClone(world) });
    expect(output.match(/^test \S+ \.\.\. ok$/gm)).toHaveLength(7);

    await runUnattended(world, project);
  },
  PROJECT_TIMEOUT,
);
