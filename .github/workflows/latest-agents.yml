name: Latest agents

# The agent CLIs change every week. This says when a new release breaks Coppice, before a user does.
on:
  schedule:
    - cron: "17 4 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain
      - uses: mamba-org/setup-micromamba@v2
      - run: bash scripts/setup.sh test
      - run: cargo build --locked --package coppice
      - name: Replace the pinned CLIs with their latest releases
        run: >
          npm install --no-audit --no-fund --workspace tests
          @anthropic-ai/claude-code@latest @openai/codex@latest @google/gemini-cli@latest
          opencode-ai@latest @qwen-code/qwen-code@latest
      - name: Run the tests of real agents
        working-directory: tests
        run: sudo --preserve-env=HOME env "PATH=$PATH" bash ../scripts/isolate.sh ../node_modules/.bin/vitest run agents/
