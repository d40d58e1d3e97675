name: Release

# A tag such as v0.2.0 makes a draft release. A run by hand only builds the packages and tries them.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program needs a C library as new as the one that it was built against, so this is Debian 12's.
          - { system: linux, runner: ubuntu-24.04, container: "rust:1-bookworm" }
          - { system: macos, runner: macos-15, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version in Cargo.toml
        if: github.ref_type == 'tag'
        run: |
          version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, and Cargo.toml says $version. Change one of them." >&2
            exit 1
          fi
      - uses: ./.github/actions/toolchain
      - run: npm run package
      - name: Gather the packages
        run: |
          mkdir packages
          cp target/release/bundle/*/*.tar.gz packages/
          case $RUNNER_OS in
            Linux) cp target/release/bundle/deb/*.deb packages/ ;;
            macOS) cp target/release/bundle/dmg/*.dmg packages/ ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: packages
          if-no-files-found: error

  # On machines that have no checkout and did not build them.
  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, runner: ubuntu-24.04 }
          - { system: macos, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.system }}
      - name: Run the sample project from the tarball
        env:
          COPPICE_HOME: /tmp/from-tarball
        run: |
          mkdir unpacked
          tar -xzf coppice-*.tar.gz -C unpacked --strip-components 1
          unpacked/bin/coppice demo --json </dev/null >/dev/null
      - name: Install the .deb, and run the sample project from it
        if: matrix.system == 'linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y ./*.deb
          ldd /usr/bin/coppice-app >libraries
          if grep 'not found' libraries; then exit 1; fi
          /usr/bin/coppice demo --json </dev/null >/dev/null
      - name: Install the app from the .dmg, and run the sample project from it
        if: matrix.system == 'macos'
        run: |
          hdiutil attach ./*.dmg -mountpoint image -nobrowse
          cp -R image/Coppice.app /Applications/
          codesign --verify --deep --strict /Applications/Coppice.app
          /Applications/Coppice.app/Contents/MacOS/coppice demo --json </dev/null >/dev/null

  publish:
    needs: try
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          packages=(*.deb *.dmg *.tar.gz)
          sha256sum "${packages[@]}" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" "${packages[@]}" SHA256SUMS --draft --verify-tag \
            --title "Coppice $GITHUB_REF_NAME" \
            --notes "[The changelog]($GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md) says what has changed, and how to upgrade."
