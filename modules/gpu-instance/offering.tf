locals {
  new_gpus = try(var.new_offering.gpu[*], [])

  offering_id = one(concat(data.cloudstack_service_offering.existing[*].id, cloudstack_service_offering_fixed.this[*].id))

  # Not read from the new offering, so that the checks can run before it is made.
  gpu = concat(
    [for offering in data.cloudstack_service_offering.existing : {
      card = offering.gpu_card_name, profile = offering.vgpu_profile_name, profile_id = offering.vgpu_profile_id, count = offering.gpu_count
    }],
    [for profile in data.cloudstack_vgpu_profile.this : {
      card = profile.gpu_card_name, profile = profile.name, profile_id = profile.id, count = var.new_offering.gpu.count
    }],
    [{ card = "", profile = "", profile_id = "", count = 0 }],
  )[0]
}

data "cloudstack_zone" "this" {
  id   = can(regex(local.uuid, var.zone)) ? var.zone : null
  name = can(regex(local.uuid, var.zone)) ? null : var.zone
}

data "cloudstack_service_offering" "existing" {
  count = var.new_offering == null ? 1 : 0

  id      = can(regex(local.uuid, var.service_offering)) ? var.service_offering : null
  name    = can(regex(local.uuid, var.service_offering)) ? null : var.service_offering
  zone_id = data.cloudstack_zone.this.id
}

data "cloudstack_gpu_card" "this" {
  count = length(local.new_gpus)

  id   = can(regex(local.uuid, var.new_offering.gpu.card)) ? var.new_offering.gpu.card : null
  name = can(regex(local.uuid, var.new_offering.gpu.card)) ? null : var.new_offering.gpu.card
}

data "cloudstack_vgpu_profile" "this" {
  count = length(local.new_gpus)

  gpu_card_id = data.cloudstack_gpu_card.this[0].id
  name        = var.new_offering.gpu.profile
}

resource "cloudstack_service_offering_fixed" "this" {
  count = var.new_offering == null ? 0 : 1

  name       = var.name_prefix
  cpu_number = var.new_offering.cpu_number
  cpu_speed  = var.new_offering.cpu_speed
  memory     = var.new_offering.memory
  offer_ha   = coalesce(var.new_offering.ha, var.new_offering.gpu == null)
  host_tags  = join(",", var.new_offering.host_tags)
  zone_ids   = [data.cloudstack_zone.this.id]
  domain_ids = var.new_offering.domain_ids

  dynamic "gpu" {
    for_each = local.new_gpus
    content {
      vgpu_profile_id = data.cloudstack_vgpu_profile.this[0].id
      count           = gpu.value.count
    }
  }

  # An instance that cannot start on the new offering can go back only while the old one exists.
  lifecycle {
    create_before_destroy = true
  }
}
