terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

data "cloudstack_hosts" "all" {}

resource "cloudstack_gpu_discovery" "host" {
  for_each = toset(data.cloudstack_hosts.all.ids)
  host_id  = each.key

  # Change this after an upgrade, to ask every host again.
  triggers = { driver = "570.133" }
}

data "cloudstack_vgpu_profiles" "installed" {
  active_only = true
}

# A GPU that is split into vGPUs has the type VGPUOnly, and cannot be given out whole.
data "cloudstack_gpu_devices" "assignable" {
  filter {
    name  = "type"
    value = "^(PCI|MDEV)$"
  }
}

locals {
  assignable = toset(data.cloudstack_gpu_devices.assignable.gpu_devices[*].vgpu_profile_id)

  # Profile names repeat across cards, so the key has the card's PCI IDs too.
  profiles = {
    for profile in data.cloudstack_vgpu_profiles.installed.vgpu_profiles :
    "${profile.vendor_id}-${profile.device_id}.${profile.name}" => profile
    if contains(local.assignable, profile.id)
  }
}

resource "cloudstack_service_offering_constrained" "gpu" {
  for_each = local.profiles

  name            = "gpu.${each.key}"
  display_text    = "${each.value.gpu_card_name}, ${each.value.name}"
  cpu_speed       = 1000
  min_cpu_number  = 1
  max_cpu_number  = 16
  min_memory      = 1024
  max_memory      = 65536
  purge_resources = true

  gpu {
    vgpu_profile_id = each.value.id
  }
}

data "cloudstack_gpu_capacity" "gpu" {
  for_each        = local.profiles
  vgpu_profile_id = each.value.id
}

output "free" {
  value = { for key, capacity in data.cloudstack_gpu_capacity.gpu : "gpu.${key}" => capacity.instances_that_fit }
}
