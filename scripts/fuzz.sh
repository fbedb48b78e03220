#!/usr/bin/env bash
# Runs every fuzz target for FUZZTIME, ten seconds by default.
set -euo pipefail
cd "$(dirname "$0")/.."
grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' cloudstack | while IFS=: read -r file target; do
  go test "./$(dirname "$file")" -run '^$' -fuzz "^${target#func }\$" -fuzztime "${FUZZTIME:-10s}"
done
