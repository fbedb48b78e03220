#!/usr/bin/env bash
# Prints the path of a CLI: TF_ACC_TERRAFORM_PATH, or terraform or tofu from PATH, or else an OpenTofu built here.
set -euo pipefail
if command -v "${TF_ACC_TERRAFORM_PATH:-terraform}"; then exit; fi
if [ -n "${TF_ACC_TERRAFORM_PATH:-}" ]; then
  echo "TF_ACC_TERRAFORM_PATH is $TF_ACC_TERRAFORM_PATH, which is not a program." >&2
  exit 1
fi
if command -v tofu; then exit; fi
echo "Neither terraform nor tofu is on PATH. Building OpenTofu, which takes a few minutes the first time." >&2
cd "$(dirname "$0")/tools/tofu"
CGO_ENABLED=0 go tool -n tofu
