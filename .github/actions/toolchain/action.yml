name: Toolchain
description: Installs Node, and exactly the oldest Rust that Cargo.toml allows, so that every build proves that minimum.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
        cache: npm
    - name: Install Rust
      shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml).0
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --no-self-update
        rustup default "$version"
        rustc --version | grep -F "rustc $version "
    - uses: Swatinem/rust-cache@v2
