terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

data "cloudstack_service_offerings" "all" {}

# One import block for each offering. Names need not be unique, so the label ends in the start of the ID.
output "imports" {
  value = join("\n", [
    for o in data.cloudstack_service_offerings.all.service_offerings : <<-EOT
      import {
        to = cloudstack_service_offering_${o.kind}.o_${replace(lower(o.name), "/[^a-z0-9]+/", "_")}_${substr(o.id, 0, 8)}
        id = "${o.id}"
      }
    EOT
  ])
}
