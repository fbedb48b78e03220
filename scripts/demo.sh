#!/usr/bin/env bash
# Drives a real CLI through apply, an empty plan, an import and destroy, on the simulator.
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
run destroy -auto-approve
