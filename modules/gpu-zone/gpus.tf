resource "cloudstack_gpu_discovery" "this" {
  for_each = var.hosts

  host_id = cloudstack_host.this[each.key].id
}

locals {
  # A GPU that is split into vGPUs has the type VGPUOnly, and cannot be given out whole.
  profiles = {
    for device in flatten(values(cloudstack_gpu_discovery.this)[*].devices) :
    "${device.gpu_card_name}/${device.vgpu_profile_name}" => device.vgpu_profile_id...
    if device.type != "VGPUOnly"
  }
}

# While a plan adds a host, the profiles are unknown. Keeping each ID here stops that from replacing the offerings.
resource "terraform_data" "profile" {
  for_each = { for name, offering in var.offerings : name => "${offering.card}/${offering.profile}" }

  # With null in place of a missing profile, the offering would be invalid in the plan that precedes a destroy.
  input            = try(local.profiles[each.value][0], "")
  triggers_replace = each.value

  lifecycle {
    ignore_changes = [input]

    precondition {
      condition     = contains(keys(local.profiles), each.value)
      error_message = "No host has the card and profile \"${each.value}\" of the offering \"${each.key}\". The hosts have: ${join(", ", keys(local.profiles))}."
    }
  }
}

resource "cloudstack_service_offering_fixed" "this" {
  for_each = var.offerings

  name            = each.key
  display_text    = "${each.value.gpus} x ${each.value.profile} (${each.value.card})"
  cpu_number      = each.value.cpu_number
  cpu_speed       = each.value.cpu_speed
  memory          = each.value.memory
  host_tags       = join(",", each.value.host_tags)
  zone_ids        = [cloudstack_zone.this.id]
  purge_resources = true

  gpu {
    vgpu_profile_id = terraform_data.profile[each.key].output
    count           = each.value.gpus
  }

  # An instance that cannot start on a new offering can go back only while the old one exists.
  lifecycle {
    create_before_destroy = true
  }
}
