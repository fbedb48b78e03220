# Preconditions are evaluated at every plan, so both GPU checks ask only for what the fleet does not hold yet.

locals {
  checking = var.check_capacity || var.check_quota != null

  own = flatten(data.cloudstack_instances.own[*].instances)

  # How many more GPUs the owner may take: -1 with no limit, or no check.
  quota = concat(data.cloudstack_project.owner[*].gpu_available, data.cloudstack_account.owner[*].gpu_available, [-1])[0]

  gpus_held    = sum(concat([0], flatten([for instance in local.own : instance.gpu[*].count])))
  gpus_missing = var.instance_count * local.gpu.count - local.gpus_held

  # Instances that already have the right GPUs stay where they are. The others give theirs back to their hosts.
  settled_ids = [
    for instance in local.own : instance.id
    if instance.zone_id == data.cloudstack_zone.this.id &&
    instance.gpu[0].vgpu_profile_id == local.gpu.profile_id &&
    instance.gpu[0].count == local.gpu.count
  ]
  unsettled_ids = setsubtract(local.own[*].id, local.settled_ids)
  returned = {
    for device in flatten(data.cloudstack_gpu_devices.allocated[*].gpu_devices) : device.host_id => device.id...
    if contains(local.unsettled_ids, device.virtual_machine_id)
  }

  instances_to_place = var.instance_count - length(local.settled_ids)
  instances_that_fit = sum(concat([0], [
    for host in flatten(data.cloudstack_gpu_capacity.zone[*].hosts) :
    floor((host.free + length(lookup(local.returned, host.id, []))) / local.gpu.count) if host.available
  ]))
}

# The group marks the fleet because it is set by the deploy itself: an instance that failed to start has no tags.
data "cloudstack_instances" "own" {
  count = local.checking ? 1 : 0

  project = var.project
  has_gpu = true

  filter {
    name  = "group"
    value = "(?i)^${local.group}$"
  }
}

data "cloudstack_project" "owner" {
  count = var.check_quota == "project" ? 1 : 0

  id   = can(regex(local.uuid, var.project)) ? var.project : null
  name = can(regex(local.uuid, var.project)) ? null : var.project
}

data "cloudstack_account" "owner" {
  count = var.check_quota == "account" ? 1 : 0
}

data "cloudstack_gpu_capacity" "zone" {
  count = var.check_capacity ? 1 : 0

  vgpu_profile_id = local.gpu.profile_id
  zone_id         = data.cloudstack_zone.this.id

  lifecycle {
    precondition {
      condition     = local.gpu.count > 0
      error_message = "check_capacity counts GPUs, but the offering has none. Turn it off, or choose an offering with a GPU."
    }
  }
}

data "cloudstack_gpu_devices" "allocated" {
  count = var.check_capacity ? 1 : 0

  vgpu_profile_id = data.cloudstack_gpu_capacity.zone[0].vgpu_profile_id
  state           = "Allocated"
}

# One resource for all instances, so that each message appears once.
resource "terraform_data" "checks" {
  lifecycle {
    precondition {
      condition     = (var.network_id != null) != (length(var.network_interfaces) > 0)
      error_message = "Set exactly one of network_id and network_interfaces."
    }

    precondition {
      condition     = var.instance_count <= 1 || alltrue([for nic in var.network_interfaces : nic.ip_address == null])
      error_message = "A fixed address fits one instance, and instance_count is ${var.instance_count}. Remove ip_address from network_interfaces, or call the module once for each instance."
    }

    precondition {
      condition     = !var.check_capacity || local.instances_to_place <= local.instances_that_fit
      error_message = "Not enough free GPUs: ${local.instances_to_place} instance(s) still need ${local.gpu.count} of profile \"${local.gpu.profile}\" on one host, and zone \"${data.cloudstack_zone.this.name}\" has room for ${local.instances_that_fit}. Lower instance_count, choose another GPU, or free some: a stopped instance keeps its GPUs."
    }

    precondition {
      condition     = local.quota == -1 || local.gpus_missing <= local.quota
      error_message = "Over the GPU quota: the fleet holds ${local.gpus_held} GPU(s) and needs ${local.gpus_missing} more, but the ${coalesce(var.check_quota, "owner")} may take only ${local.quota} more. Lower instance_count, destroy other GPU instances (stopped ones count), or ask an admin for a higher limit."
    }
  }
}
