# Shared by the scripts. Sourcing it sets $root and $work, a scratch directory that is removed on exit.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
simulator=
trap '[ -z "$simulator" ] || kill "$simulator"; rm -rf "$work"' EXIT
export CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1 TF_INPUT=0

# Runs a command, and shows its output only if it fails.
quietly() {
  "$@" >"$work/output" 2>&1 || {
    cat "$work/output" >&2
    echo "FAIL: $*" >&2
    return 1
  }
}

# Starts the simulator, and points the provider at it in place of any cloud that the environment names.
start_simulator() {
  (cd "$root" && go build -o "$work/simulator" ./cloudstack/cmd/cloudstack-simulator)
  mkfifo "$work/exports"
  "$work/simulator" -listen 127.0.0.1:0 >"$work/exports" &
  simulator=$!
  unset "${!CLOUDSTACK_@}"
  exec 3<"$work/exports"
  for _ in url key secret; do
    read -r line <&3
    eval "$line"
  done
}

# Makes the CLI find bin/terraform-provider-cloudstack, and nothing else, without touching the user's own plugins.
use_built_provider() {
  local dir
  dir=$work/mirror/localdomain/provider/cloudstack/0.1.0/$(go env GOOS)_$(go env GOARCH)
  mkdir -p "$dir"
  cp "$root/bin/terraform-provider-cloudstack$(go env GOEXE)" "$dir"
  use_mirror "$work/mirror"
}

use_mirror() {
  printf 'provider_installation {\n  filesystem_mirror {\n    path = "%s"\n  }\n}\n' "$1" >"$work/cli.tfrc"
  export TF_CLI_CONFIG_FILE=$work/cli.tfrc
}
