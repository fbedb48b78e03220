#!/usr/bin/env bash
# Prints a pattern for go test -run with the tests that are worth running on a second CLI: those that import, the
# examples, those that open stored state, and one life of the fleet.
set -euo pipefail
cd "$(dirname "$0")/.."
git ls-files -z --cached --others --exclude-standard '*_test.go' | xargs -0 awk '
  /^func / { test = ($2 ~ /^TestAcc/) ? substr($2, 1, index($2, "(") - 1) : "" }
  test ~ /Import|Official|Released|^TestAccExamples$|^TestAccFleetLife$/ { print test }
  test != "" && /\.(CheckImport|OpensUnchanged)\(/ { print test }
' | sort -u | sed 's/.*/^&\\b/' | paste -s -d '|' -
