#!/usr/bin/env bash
# Proves that the provider works outside the checkout, both from the zip of `make dist` and installed from a git clone:
# each CLI given (terraform and tofu by default) applies the GPU scenario and modules/gpu-instance, taken by a git
# source. The clone and the module are those of the last commit.
. "$(dirname "$0")/lib.sh"
[ $# -gt 0 ] || set -- terraform tofu
source_url=file://$root
commit=$(git -C "$root" rev-parse HEAD)

make -C "$root" dist ONLY="$(go env GOOS)_$(go env GOARCH)"
(cd "$root/dist" && shasum -a 256 -c ./*_SHA256SUMS)
# The CLI unpacks a mirror's zips itself, as it does a registry's.
mkdir -p "$work/zips/localdomain/provider/cloudstack"
cp "$root"/dist/*.zip "$work/zips/localdomain/provider/cloudstack"

git clone --quiet "$source_url" "$work/clone"
git -C "$work/clone" checkout --quiet "$commit"
# Go keeps its caches under the real home directory.
GOPATH=$(go env GOPATH) GOCACHE=$(go env GOCACHE) GOENV=$(go env GOENV) HOME=$work/home make -C "$work/clone" install

start_simulator

check() {
  local cli=$1 origin=$2 dir
  dir=$(mktemp -d "$work/run.XXXXXX")
  cp "$root/cloudstack/testdata/scenarios/gpu-offering/main.tf" "$dir"
  sed "s|\"\.\./.*modules/gpu-instance\"|\"git::$source_url//modules/gpu-instance?ref=$commit\"|" \
    "$root/cloudstack/testdata/install/fleet.tf" >"$dir/fleet.tf"
  in_dir() { HOME=$work/home quietly "$cli" -chdir="$dir" "$@"; }
  in_dir init
  in_dir apply -auto-approve
  in_dir plan -detailed-exitcode
  in_dir destroy -auto-approve
  echo "ok: $cli, with the provider from $origin"
}

for cli in "$@"; do
  use_mirror "$work/zips"
  check "$cli" "the zip"
  # No configuration: the CLI has to find what make install put in the home directory.
  : >"$TF_CLI_CONFIG_FILE"
  check "$cli" "a clone"
done
