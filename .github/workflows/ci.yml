name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # As in .ci/run: nothing is built twice, and the tests reuse what the lint has built.
  CARGO_INCREMENTAL: "0"
  RUSTC_WORKSPACE_WRAPPER: ${{ github.workspace }}/scripts/clippy.sh

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The upgrade test builds the last release.
          fetch-depth: 0
      - uses: ./.github/actions/toolchain
      # The lint and the tests install programs from conda-forge with it.
      - uses: mamba-org/setup-micromamba@v2
      - run: npm run lint
      - name: Let bubblewrap make user namespaces on this runner
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The sandbox and full-disk tests need root, to make containers and mounts.
      # The cluster tests also need cgroup v1, which GitHub's runners lack. Only .ci/run runs those.
      - name: Run every test but those of the Kubernetes cluster
        run: >
          sudo --preserve-env=HOME,CARGO_INCREMENTAL,RUSTC_WORKSPACE_WRAPPER env "PATH=$PATH"
          npm test -- --exclude 'cluster/**'

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain
      - uses: mamba-org/setup-micromamba@v2
      - run: npm run lint
      - name: Run the unit tests
        run: |
          cargo test --locked --workspace --no-fail-fast
          npm test --workspace ui
      - name: Install the bash and the sed that the tests' scripted agents are written for
        run: |
          brew install bash gnu-sed
          echo "$(brew --prefix gnu-sed)/libexec/gnubin" >>"$GITHUB_PATH"
      - name: Run the end-to-end tests that do not need Linux
        working-directory: tests
        env:
          # The tests look for the engine's socket in its own folder, so the path must be short.
          TMPDIR: /tmp
        run: ../node_modules/.bin/vitest run --config vitest.macos.config.ts
