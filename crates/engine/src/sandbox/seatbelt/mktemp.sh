#!/bin/sh
# Given no template, Apple's mktemp ignores TMPDIR for the user's own temporary folder, which is closed to a sandbox.

flags=
prefix=tmp
is_prefix=
for word; do
  case $is_prefix:$word in
    yes:*) prefix=$word is_prefix= ;;
    :-t) is_prefix=yes ;;
    :-d | :-q | :-u) flags="$flags $word" ;;
    :-dt) flags="$flags -d" is_prefix=yes ;;
    *) exec /usr/bin/mktemp "$@" ;;
  esac
done
exec /usr/bin/mktemp $flags "$TMPDIR/$prefix.XXXXXXXXXX"
