# Seatbelt cannot put another `.git` over the worktree's, and the real one leads where the sandbox may not read.
# So this names the private git folder for each command that would have found that `.git`.
# The lines above set $git, $private and $worktree.

is_for_worktree() (
  [ -z "${GIT_DIR-}" ] || exit 1
  while [ $# -gt 0 ]; do
    case $1 in
      -C) [ $# -gt 1 ] && cd "${2:-.}" 2>/dev/null && shift || exit 1 ;;
      -c | --config-env | --namespace) [ $# -gt 1 ] && shift || exit 1 ;;
      --git-dir* | --work-tree* | --bare | init | clone) exit 1 ;;
      -*) ;;
      *) break ;;
    esac
    shift
  done
  folder=$(pwd -P)
  while [ -n "$folder" ] && [ ! -e "$folder/.git" ]; do folder=${folder%/*}; done
  [ "$folder" = "$worktree" ]
)

if is_for_worktree "$@"; then
  exec "$git" --git-dir="$private" --work-tree="$worktree" "$@"
fi
exec "$git" "$@"
