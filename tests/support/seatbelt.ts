// Stands in for `sandbox-exec` on Linux. It gives a program each path that the profile allows, where that path is,
// and no other. That tests all that Coppice arranges around Seatbelt. It does not test Seatbelt, or the fixed rules.

import { type World, which } from "./world.ts";

const SCRIPT = String.raw`
declare -A path
while [[ $1 == -D ]]; do path[$(cut -d= -f1 <<<"$2")]=$(cut -d= -f2- <<<"$2"); shift 2; done
profile=$2
shift 2
options=(--cap-drop ALL --dev /dev --bind /proc /proc)
for folder in /usr /bin /sbin /lib /lib64 /etc; do options+=(--ro-bind-try $folder $folder); done
[[ $profile == *"(remote ip)"* ]] || options+=(--unshare-net)
while read -r verdict operation name; do
  [[ "$verdict $operation" == "allow write" ]] && how=--bind || how=--ro-bind-try
  options+=($how "@{path[$name]}" "@{path[$name]}")
done < <(sed -nE 's/^\((allow|deny) file-(read|write)\* \(subpath \(param "(P[0-9]+)"\)\)\)$/\1 \2 \3/p' <<<"$profile")
exec BWRAP "@{options[@]}" --remount-ro / -- "$@"
`.replaceAll("@{", "${");

/** Defines the sandbox `box` with `engine = "seatbelt"`. */
export function useSeatbelt(world: World, settings = "unattended = true") {
  world.write(`${world.bin}/sandbox-exec`, `#!${which("bash")}${SCRIPT.replace("BWRAP", which("bwrap"))}`, 0o755);
  world.config(`[sandboxes.box]\nengine = "seatbelt"\n${settings}`);
  return world;
}
