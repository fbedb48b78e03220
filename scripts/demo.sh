#!/usr/bin/env bash
# Drives a real CLI through apply, an empty plan, an import, a query and destroy, on the simulator.
. "$(dirname "$0")/lib.sh"
cli=$("$root/scripts/cli.sh")
start_simulator
use_built_provider
mkdir "$work/demo"
cd "$work/demo"
cp "$root/cloudstack/testdata/scenarios/gpu-offering/main.tf" .

run() {
  printf '\n$ %s %s\n' "$(basename "$cli")" "$*"
  "$cli" "$@"
}

echo "The simulator is at $CLOUDSTACK_API_URL. No real cloud is used."
quietly "$cli" init
run apply -auto-approve
run plan -detailed-exitcode

printf '\nForgetting one offering, and importing it again by name.\n'
run state rm cloudstack_service_offering_fixed.desktop
run import cloudstack_service_offering_fixed.desktop gpu.desktop
run state show cloudstack_service_offering_fixed.desktop
run plan -detailed-exitcode

if "$cli" query -help >/dev/null 2>&1; then
  printf '\nFinding every offering with a GPU, and writing its configuration in another directory.\n'
  mkdir ../query
  cd ../query
  printf 'terraform {\n  required_providers {\n    cloudstack = { source = "%s" }\n  }\n}\n' \
    localdomain/provider/cloudstack >main.tf
  cp "$root/website/examples/guides/adopting-a-cloud/gpu-offerings.tfquery.hcl" .
  quietly "$cli" init
  run query -generate-config-out=generated.tf
  run plan -no-color | tee plan.txt
  grep -q '^Plan: [1-9][0-9]* to import, 0 to add, 0 to change, 0 to destroy' plan.txt
  cd ../demo
fi
run destroy -auto-approve
