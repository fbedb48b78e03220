locals {
  uuid = "^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"

  interfaces = length(var.network_interfaces) > 0 ? var.network_interfaces : [{ network_id = var.network_id, ip_address = null }]

  # The first name_prefix. It names the fleet's groups, which keep their names when the instances are renamed.
  group = terraform_data.group.input
}

resource "terraform_data" "group" {
  input = var.name_prefix

  lifecycle {
    ignore_changes = [input]
  }
}

resource "cloudstack_affinity_group" "this" {
  count = var.placement == null ? 0 : 1

  name    = "${local.group}-${var.placement}-${var.strict_placement ? "strict" : "preferred"}"
  type    = "${var.strict_placement ? "" : "non-strict "}host ${var.placement == "spread" ? "anti-affinity" : "affinity"}"
  project = var.project

  # A group of another type needs another name, which its replacement gets. The name alone is not worth a restart.
  lifecycle {
    ignore_changes = [name]
  }
}

# Nothing here may depend on instance_count, or raising the count would change existing instances.
resource "cloudstack_instance" "this" {
  count = var.instance_count

  name     = "${var.name_prefix}-${count.index}"
  group    = local.group
  zone     = var.zone
  project  = var.project
  template = var.template
  tags     = var.labels
  expunge  = var.expunge

  power_state           = var.power_state
  allow_stop_for_update = var.allow_stop_for_update
  delete_protection     = var.delete_protection

  service_offering = local.offering_id
  cpu_number       = try(var.custom_size.cpu_number, null)
  cpu_speed        = try(var.custom_size.cpu_speed, null)
  memory           = try(var.custom_size.memory, null)
  root_disk_size   = var.root_disk_size

  affinity_group_ids = cloudstack_affinity_group.this[*].id
  keypairs           = var.ssh_keypairs
  user_data          = local.user_data == "" ? null : base64encode(local.user_data)

  dynamic "network_interface" {
    for_each = local.interfaces
    content {
      network_id = network_interface.value.network_id
      ip_address = network_interface.value.ip_address
    }
  }

  dynamic "rolling_update" {
    for_each = var.max_unavailable[*]
    content {
      group           = local.group
      max_unavailable = rolling_update.value
    }
  }

  depends_on = [terraform_data.checks]
}

# A network's first address becomes its source NAT address, which cannot be mapped. Waiting for the instances avoids that one.
resource "cloudstack_ipaddress" "this" {
  count = var.public_ips ? var.instance_count : 0

  network_id = var.vpc_id == null ? local.interfaces[0].network_id : null
  vpc_id     = var.vpc_id
  project    = var.project
  tags       = var.labels

  depends_on = [cloudstack_instance.this]
}

resource "cloudstack_static_nat" "this" {
  count = var.public_ips ? var.instance_count : 0

  ip_address_id      = cloudstack_ipaddress.this[count.index].id
  virtual_machine_id = cloudstack_instance.this[count.index].id
}
