#!/usr/bin/env bash
# Fuzzes each parser for a time. What it finds lands in testdata/fuzz, and runs with the tests from then on.
set -uo pipefail
cd "$(dirname "$0")/.."
status=0
while IFS=: read -r file name; do
  go test "./$(dirname "$file")" -run '^$' -fuzz "^${name#func }\$" -fuzztime "$1" -fuzzminimizetime 5s | grep -v '^fuzz: ' || status=1
done < <(grep -ro '^func Fuzz[A-Za-z]*' internal)
exit $status
