# What the hook and the `git` of a task have in common. The lines above say which task this is.

refuse() {
  echo "Coppice: $1 Commit on your own branch, $own, then report. The human reviews your work and lands it." >&2
  exit 1
}

# Takes the guard's settings out of the environment.
unguard() {
  case $GIT_CONFIG_PARAMETERS in *"$settings"*)
    GIT_CONFIG_PARAMETERS=${GIT_CONFIG_PARAMETERS%%"$settings"*}${GIT_CONFIG_PARAMETERS#*"$settings"}
    GIT_CONFIG_PARAMETERS=${GIT_CONFIG_PARAMETERS# }
  esac
}

# The task's branch, or one that the task made.
is_own() {
  [ "$1" = "$own" ] && return
  [ "$1" != "$target" ] && [ -f "$notes/branches" ] || return 1
  while IFS= read -r made; do [ "$made" = "$1" ] && return; done <"$notes/branches"
  return 1
}

tip() {
  "$git" --git-dir="$common" rev-parse --quiet --verify "refs/heads/$1"
}

# Whether git, given these options, works in a checkout of this repository that is someone else's.
is_in_other_checkout() {
  place=$("$git" "$@" rev-parse --absolute-git-dir 2>/dev/null) || return 1
  [ "$place" -ef "$admin" ] && return 1
  [ "$place" -ef "$common" ] && return
  [ "${place%/*}" -ef "$common/worktrees" ] || return 1
  checked_out=$("$git" "$@" symbolic-ref --quiet HEAD) && ! is_own "${checked_out#refs/heads/}"
}
