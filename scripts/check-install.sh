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
install_clone() {
  # Go keeps its caches under the real home directory.
  GOPATH=$(go env GOPATH) GOCACHE=$(go env GOCACHE) GOENV=$(go env GOENV) HOME=$work/home make -C "$work/clone" install "$@"
}
install_clone

start_simulator

scenario=$root/cloudstack/testdata/scenarios/gpu-offering/main.tf

# Runs the calling function's CLI in its directory.
in_dir() { HOME=$work/home quietly "$cli" -chdir="$dir" "$@"; }

check() {
  local cli=$1 origin=$2 dir
  dir=$(mktemp -d "$work/run.XXXXXX")
  cp "$scenario" "$dir"
  sed "s|\"\.\./.*modules/gpu-instance\"|\"git::$source_url//modules/gpu-instance?ref=$commit\"|" \
    "$root/cloudstack/testdata/install/fleet.tf" >"$dir/fleet.tf"
  in_dir init
  in_dir apply -auto-approve
  in_dir plan -detailed-exitcode
  in_dir destroy -auto-approve
  echo "ok: $cli, with the provider from $origin"
}

# Follows the migration guide: a configuration that pins the official provider runs unedited, and its state moves over.
check_move() {
  local cli=$1 dir address
  dir=$(mktemp -d "$work/run.XXXXXX")
  sed 's|"localdomain/provider/cloudstack"|"cloudstack/cloudstack", version = "0.5.0"|' "$scenario" >"$dir/main.tf"
  address=$(cd "$dir" && "$cli" providers | grep -o '[a-z.]*/cloudstack/cloudstack')
  quietly install_clone ADDRESS="$address" VERSION=0.5.0
  in_dir init
  in_dir apply -auto-approve
  cp "$scenario" "$dir/main.tf"
  in_dir state replace-provider -auto-approve "$address" localdomain/provider/cloudstack
  in_dir init
  in_dir plan -detailed-exitcode
  in_dir destroy -auto-approve
  echo "ok: $cli, under the official address and moving from it"
}

for cli in "$@"; do
  use_mirror "$work/zips"
  check "$cli" "the zip"
  # No configuration: the CLI has to find what make install put in the home directory.
  : >"$TF_CLI_CONFIG_FILE"
  check "$cli" "a clone"
  check_move "$cli"
done
