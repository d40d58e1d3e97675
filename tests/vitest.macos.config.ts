// The end-to-end tests that the GitHub workflow runs on macOS. The folders that are not named need Linux throughout:
// the real agent CLIs run only in a network namespace, and the window is driven through WebKitGTK.

import { defineConfig, mergeConfig } from "vitest/config";
import all from "./vitest.config.ts";

const NEED_LINUX = [
  // bubblewrap, or Landlock
  "cli/{attach,confinement}.test.ts",
  // /proc, or setsid
  "cli/{fresh-checks,hooks,restart,stop}.test.ts",
  "survive/{kills,lifecycle,machine}.test.ts",
  // A user namespace, and the limits of inotify
  "survive/watches.test.ts",
  // A mounted disk image
  "cli/{target,warm}.test.ts",
  // An abstract socket
  "cli/trying.test.ts",
  // What scripts/setup.sh installs only on Linux: git-lfs, git-crypt, glab and the sample projects' packages
  "cli/{git-setups,pull-request,repositories,trivial-conflicts}.test.ts",
  // A real agent CLI
  "compose/examples.test.ts",
];

export default mergeConfig(
  all,
  defineConfig({
    test: {
      include: ["{cli,compose,mcp,survive}/*.test.ts", "compatibility/{references,stored}.test.ts"],
      exclude: NEED_LINUX,
    },
  }),
);
