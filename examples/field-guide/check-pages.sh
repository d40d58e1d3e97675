#!/bin/sh
# Each file in tests/ holds a line that the page of the same name must have.
for test in tests/*.txt; do
  [ -e "$test" ] || continue
  page="trees/$(basename "$test" .txt).md"
  grep -qFf "$test" "$page" || { echo "FAIL $page lacks $(cat "$test")"; exit 1; }
  echo "ok   $page"
done
