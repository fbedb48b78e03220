#!/usr/bin/env bash
# Writes website/docs from the schemas, website/templates and website/examples.
. "$(dirname "$0")/lib.sh"
cli=$("$root/scripts/cli.sh")
use_built_provider
generator=$(cd "$root/scripts/tools/docs" && go tool -n tfplugindocs)

cd "$work"
printf 'terraform {\n  required_providers {\n    cloudstack = { source = "localdomain/provider/cloudstack" }\n  }\n}\n' >main.tf
quietly "$cli" init
"$cli" providers schema -json | sed 's|"localdomain/provider/cloudstack"|"cloudstack"|' >schema.json

cd "$root"
rm -rf website/docs
common=(--provider-name cloudstack --providers-schema "$work/schema.json")
quietly "$generator" generate "${common[@]}" --rendered-provider-name CloudStack --rendered-website-dir website/docs \
  --website-source-dir website/templates --examples-dir website/examples
# Our own reference pages say more than the schema's JSON holds, such as which arguments replace a resource.
rm -rf website/docs/{resources,data-sources,ephemeral-resources,list-resources}
go run ./cloudstack/cmd/reference
quietly "$generator" validate "${common[@]}"
