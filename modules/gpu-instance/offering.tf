locals {
  new_gpus = try(var.new_offering.gpu[*], [])

  existing = flatten(data.cloudstack_service_offerings.existing[*].service_offerings)

  # The last stands in for a deleted offering, in the plan that precedes a destroy.
  offering_id = concat(local.existing[*].id, cloudstack_service_offering_fixed.this[*].id, [var.service_offering])[0]

  # Not read from the new offering, so that a plan shows the names before the offering is made.
  gpu = concat(
    [for offering in local.existing : {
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

# A list with a condition, because a look-up that fails would block a destroy, and a condition does not.
data "cloudstack_service_offerings" "existing" {
  count = var.new_offering == null ? 1 : 0

  name    = can(regex(local.uuid, var.service_offering)) ? null : var.service_offering
  zone_id = data.cloudstack_zone.this.id

  dynamic "filter" {
    for_each = can(regex(local.uuid, var.service_offering)) ? [lower(var.service_offering)] : []
    content {
      name  = "id"
      value = filter.value
    }
  }

  lifecycle {
    postcondition {
      condition     = length(self.service_offerings) > 0
      error_message = "Zone \"${data.cloudstack_zone.this.name}\" has no active service offering \"${var.service_offering}\" that the caller may use. Check service_offering, in which letter case and spaces count."
    }

    postcondition {
      condition     = length(self.service_offerings) < 2
      error_message = "Several service offerings are named \"${var.service_offering}\". Set service_offering to one of ${join(", ", self.service_offerings[*].id)}."
    }
  }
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

  name         = var.name_prefix
  display_text = local.gpu.count > 0 ? "${local.gpu.count} x ${local.gpu.profile} (${local.gpu.card})" : "No GPU"
  cpu_number   = var.new_offering.cpu_number
  cpu_speed    = var.new_offering.cpu_speed
  memory       = var.new_offering.memory
  offer_ha     = coalesce(var.new_offering.ha, var.new_offering.gpu == null)
  host_tags    = join(",", var.new_offering.host_tags)
  zone_ids     = [data.cloudstack_zone.this.id]
  domain_ids   = var.new_offering.domain_ids

  dynamic "gpu" {
    for_each = local.new_gpus
    content {
      vgpu_profile_id = data.cloudstack_vgpu_profile.this[0].id
      count           = gpu.value.count
    }
  }

  lifecycle {
    # An instance that cannot start on the new offering can go back only while the old one exists.
    create_before_destroy = true

    # The text names the GPUs in the plan of a replacement, which writes it anew. No other change needs it.
    ignore_changes = [display_text]
  }
}
