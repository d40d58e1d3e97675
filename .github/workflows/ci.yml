name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The upgrade test builds the last release.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: Swatinem/rust-cache@v2

      # The sandbox and full-disk tests make containers and mounts.
      - name: Lint and run every test
        if: runner.os == 'Linux'
        run: sudo --preserve-env=HOME env "PATH=$PATH" .ci/run

      # The other end-to-end tests need Linux's namespaces, /proc or WebKitGTK's driver.
      - name: Lint and run the portable tests
        if: runner.os == 'macOS'
        run: |
          npm run lint
          cargo test --locked --workspace
          npm test --workspace ui
          cargo run --locked --package coppice -- demo --json </dev/null >/dev/null

  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: Swatinem/rust-cache@v2
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: coppice-${{ runner.os }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/dmg/*.dmg
