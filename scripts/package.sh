#!/usr/bin/env bash
# Builds a .deb on Linux, or an app and a disk image on macOS, and a tarball of the command, under target/release/bundle.
# With --debug it packs a debug build, under target/debug/bundle, which is a quick way to try a change to the packages.
set -euo pipefail
cd "$(dirname "$0")/.."

case $* in
  "") profile=release folder=release ;;
  --debug) profile=dev folder=debug ;;
  *)
    echo "Unknown arguments: $*. The only option is --debug." >&2
    exit 1
    ;;
esac

bash scripts/setup.sh app
bash scripts/build-ui.sh
cargo build --locked --profile "$profile" --workspace

built=$(cd "${CARGO_TARGET_DIR:-target}/$folder" && pwd)
version=$("$built/coppice" --version)
name=coppice-${version#* }-$(rustc --print host-tuple)

# The command and what goes with it, laid out as under /usr.
files=$built/package/$name
rm -rf "$built/package" "$built/bundle"
mkdir -p "$files"/{bin,share/{man/man1,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,doc/coppice}}
cp "$built/coppice" "$files/bin/"
"$built/coppice" man "$files/share/man/man1"
gzip -9n "$files"/share/man/man1/*
"$built/coppice" completions bash >"$files/share/bash-completion/completions/coppice"
"$built/coppice" completions zsh >"$files/share/zsh/site-functions/_coppice"
"$built/coppice" completions fish >"$files/share/fish/vendor_completions.d/coppice.fish"
cp -R README.md CHANGELOG.md LICENSE Containerfile docs examples skills "$files/share/doc/coppice/"
chmod -R u=rwX,go=rX "$files"

# Unpacked by root, the files would otherwise belong to whoever has the builder's user id.
if [[ $(uname) == Linux ]]; then
  as_root=(--owner 0 --group 0)
else
  as_root=(--uid 0 --gid 0 --no-mac-metadata)
fi
mkdir -p "$built/bundle/tarball"
# It lists no folders. Unpacked into ~/.local, those would change the permissions of the ones that are there.
(cd "$built/package" && find "$name" -type f | sort |
  tar -czf "$built/bundle/tarball/$name.tar.gz" "${as_root[@]}" --numeric-owner --no-xattrs -T -)

if [[ $(uname) == Linux ]]; then
  # Debian looks for these two under names of its own.
  mv "$files/share/zsh/site-functions" "$files/share/zsh/vendor-completions"
  cp "$files/share/doc/coppice/LICENSE" "$files/share/doc/coppice/copyright"
  # The programs need a C library at least as new as the one that they were built against. Tauri adds GTK and WebKit,
  # which bring in the window's other libraries.
  libc=$(getconf GNU_LIBC_VERSION)
  bundles=deb
  config="{\"linux\": {\"deb\": {\"files\": {\"/usr\": \"$files\"}, \"depends\": [\"git (>= 1:2.38)\", \"libc6 (>= ${libc#* })\", \"libgcc-s1\", \"zlib1g\"]}}}"
else
  # Apple silicon calls a downloaded app damaged unless it is signed, if only ad hoc, as here. Tauri signs the app, but
  # not a file that is added to it.
  codesign --force --sign - "$files/bin/coppice"
  bundles=app,dmg
  config="{\"macOS\": {\"signingIdentity\": \"-\", \"files\": {\"MacOS/coppice\": \"$files/bin/coppice\"}}}"
fi
node_modules/.bin/tauri bundle --ci "$@" --bundles "$bundles" --config "{\"bundle\": $config}"
echo "The tarball of the command is $built/bundle/tarball/$name.tar.gz"
