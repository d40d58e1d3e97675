# Stands in for every hook of the repository. It looks at what moves a branch, then runs the user's own hook.

is_zero() {
  case $1 in *[!0]*) return 1 ;; esac
}

claim() {
  [ "$1" != "$target" ] && printf '%s\n' "$1" >>"$notes/branches"
}

check_updates() {
  while read -r _ new ref; do
    case $ref in
    # A merge or a rebase sets this before it touches any file.
    ORIG_HEAD) is_in_other_checkout && refuse "A task may not change another checkout." ;;
    refs/heads/*)
      branch=${ref#refs/heads/}
      is_own "$branch" && continue
      if now=$(tip "$branch"); then
        [ "$now" = "$new" ] && continue
      elif is_zero "$new" || claim "$branch"; then
        continue
      fi
      refuse "A task may not move or delete the branch $branch."
      ;;
    esac
  done
  return 0
}

note_commits() {
  while read -r _ new ref; do
    [ "$ref" = "refs/heads/$own" ] && echo "$new" >"$notes/made"
  done
}

check_pushes() {
  while read -r _ _ ref theirs; do
    case $ref in refs/heads/*)
      branch=${ref#refs/heads/}
      is_own "$branch" && continue
      is_zero "$theirs" && ! tip "$branch" >/dev/null && claim "$branch" && continue
      refuse "A task may not push to the branch $branch."
    esac
  done
  return 0
}

name=${0##*/}
input=
case $name in reference-transaction | pre-push)
  while IFS= read -r line; do
    input="$input$line
"
  done
esac
case $name:$1 in
reference-transaction:prepared) printf %s "$input" | check_updates || exit ;;
reference-transaction:committed) printf %s "$input" | note_commits ;;
pre-push:*)
  printf %s "$input" | check_pushes || exit
  [ -z "$COPPICE_NO_VERIFY" ] || exit 0
  ;;
esac

unguard
hook=$("$git" rev-parse --path-format=absolute --git-path hooks 2>/dev/null)/$name
[ -f "$hook" ] && [ -x "$hook" ] && [ ! "$hook" -ef "$0" ] || exit 0
[ -n "$input" ] || exec "$hook" "$@"
printf %s "$input" | "$hook" "$@"
