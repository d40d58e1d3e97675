# image.sh NAME [PROGRAM...]
# Makes the image lab.invalid/NAME:1 from BusyBox and programs of this machine, and gives it to the nodes.
set -euo pipefail
source "$LAB_SCRIPTS/common.sh"
PATH=$(tool_path)
name=$1
shift
work=$(mktemp -d "$LAB/image.XXXXXX")
root=$work/root

install -D "$(command -v busybox)" "$root/bin/busybox"
for applet in $(busybox --list); do [[ $applet == busybox ]] || ln -s busybox "$root/bin/$applet"; done
mkdir -p "$root/usr/local/bin"
ln -s ../bin "$root/usr/bin"
for program in "$@"; do
  install "$program" "$root/usr/local/bin"
  for library in $(ldd "$program" | grep -o '/[^ ]*'); do install -D "$library" "$root$library"; done
done
chmod -R a+rX "$root"

tar --create --directory "$root" --file "$work/files.tar" .
read -r digest _ < <(sha256sum "$work/files.tar")
printf '{"architecture": "%s", "os": "linux", "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}, "config": %s}' \
  "$(dpkg --print-architecture)" "$digest" '{"Cmd": ["sleep", "inf"], "Env": ["PATH=/usr/local/bin:/bin"]}' >"$work/image.json"
printf '[{"RepoTags": ["lab.invalid/%s:1"], "Config": "image.json", "Layers": ["files.tar"]}]' "$name" >"$work/manifest.json"
tar --create --directory "$work" --file "$LAB/images/$name.tar" manifest.json image.json files.tar
rm -r "$work"

shopt -s nullglob
for node in "$LAB"/node?.pid; do
  nsenter --mount --target "$(<"$node")" ctr --namespace k8s.io images import "$LAB/images/$name.tar" >/dev/null
done
