# The `git` on a task's PATH. It stops what no hook is asked about in time.

# Sets `verb`, and `leading` to the number of arguments before it.
find_verb() {
  verb= leading=0
  while [ $# -gt 0 ]; do
    case $1 in
    -C | -c | --git-dir | --work-tree | --namespace | --config-env) [ $# -gt 1 ] && shift && leading=$((leading + 1)) ;;
    -*) ;;
    *) verb=$1 && return ;;
    esac
    shift
    leading=$((leading + 1))
  done
}

is_this_repository() {
  [ "$("$git" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)" -ef "$common" ]
}

check_checkout() {
  count=0
  for argument; do
    shift
    [ $count -lt $leading ] && set -- "$@" "$argument"
    count=$((count + 1))
  done
  is_in_other_checkout "$@" && refuse "A task may not change another checkout."
}

check_rename() {
  case " $* " in *" -"[mMcC]" "* | *" -f"[mc]" "* | *" --move "* | *" --copy "*) ;; *) return ;; esac
  shift $leading
  is_this_repository || return
  shift
  for argument; do
    tip "$argument" >/dev/null && ! is_own "$argument" && refuse "A task may not rename or replace the branch $argument."
  done
}

# All worktrees share one stash. An entry's subject names the branch that it was made on.
check_stash() {
  shift $((leading + 1))
  case $1 in pop | drop | clear | branch) is_this_repository || return ;; *) return ;; esac
  entry='stash@{0}'
  for argument; do
    case $argument in stash@*) entry=$argument ;; [0-9] | [0-9][0-9]) entry="stash@{$argument}" ;; esac
  done
  subject=$("$git" log -1 --no-show-signature --format=%s "$entry" -- 2>/dev/null) || return
  subject=${subject%%:*}
  [ "$1" != clear ] && is_own "${subject##* }" || refuse "A task may not take away a stash that it did not make."
}

find_verb "$@"
unguard
case $verb in
# Packing refs moves none, and Git LFS looks for its own hooks.
lfs | gc | pack-refs | maintenance) exec "$git" "$@" ;;
# A tool that installs hooks would tie the user's to this worktree, so it is given a folder that git never reads.
rev-parse)
  case " $* " in *" --git-path hooks"*)
    is_this_repository && mkdir -p "$notes/hooks" && exec "$git" -c core.hooksPath="$notes/hooks" "$@"
  esac
  ;;
add | am | apply | checkout | cherry-pick | clean | commit | merge | mv | pull | rebase | reset | restore | revert | rm | switch)
  check_checkout "$@"
  ;;
stash)
  case " $* " in *" list "* | *" show "*) ;; *) check_checkout "$@" ;; esac
  check_stash "$@"
  ;;
branch) check_rename "$@" ;;
push)
  # The guard still has its say, and the user's hook is skipped as asked.
  if is_this_repository; then
    for argument; do
      shift
      if [ "$argument" = --no-verify ]; then export COPPICE_NO_VERIFY=1; else set -- "$@" "$argument"; fi
    done
  fi
  ;;
esac
export GIT_CONFIG_PARAMETERS="$settings${GIT_CONFIG_PARAMETERS:+ }$GIT_CONFIG_PARAMETERS"
exec "$git" "$@"
