terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

variable "prefix" { default = "vision" }
variable "zone" { default = "Sandbox-simulator" }
variable "base_template" { default = "CentOS 5.6 (64-bit) no GUI (Simulator)" }
variable "os_type" { default = "CentOS 5.6 (64-bit)" }

# The images to keep, oldest first. The fleet runs the last one.
variable "images" {
  type    = list(string)
  default = []
}

# The snapshot to restore, if any.
variable "restore" {
  type    = string
  default = null
}

resource "cloudstack_network" "main" {
  name             = var.prefix
  cidr             = "10.40.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = var.zone
}

# 1. The builder, and a data disk with nightly snapshots.

resource "cloudstack_instance" "builder" {
  name             = "${var.prefix}-builder"
  service_offering = "Small Instance"
  template         = var.base_template
  network_id       = cloudstack_network.main.id
  zone             = var.zone
  expunge          = true
}

resource "cloudstack_disk" "datasets" {
  name               = "${var.prefix}-datasets"
  disk_offering      = "Small"
  zone               = var.zone
  attach             = true
  virtual_machine_id = cloudstack_instance.builder.id
}

resource "cloudstack_snapshot_policy" "datasets" {
  volume_id     = cloudstack_disk.datasets.id
  interval_type = "DAILY"
  schedule      = "30:02" # 02:30
  timezone      = "UTC"
  max_snaps     = 7
}

# 2. The images, and the fleet.

resource "cloudstack_snapshot" "image" {
  for_each = toset(var.images)

  name      = "${var.prefix}-${each.key}"
  volume_id = cloudstack_instance.builder.root_volume_id

  # An older image may come from an earlier builder, and needs no warning about that.
  lifecycle {
    ignore_changes = [volume_id]
  }
}

resource "cloudstack_template" "image" {
  for_each = cloudstack_snapshot.image

  name        = each.value.name
  snapshot_id = each.value.id
  os_type     = var.os_type
}

resource "cloudstack_instance" "worker" {
  count = length(var.images) > 0 ? 2 : 0

  name             = "${var.prefix}-worker-${count.index}"
  service_offering = "Small Instance"
  template         = cloudstack_template.image[reverse(var.images)[0]].id
  network_id       = cloudstack_network.main.id
  zone             = var.zone
  expunge          = true
}

# 3. A restored disk, beside the original.

resource "cloudstack_disk" "restored" {
  count = var.restore == null ? 0 : 1

  name               = "${var.prefix}-restored"
  snapshot_id        = var.restore
  zone               = var.zone
  attach             = true
  virtual_machine_id = cloudstack_instance.builder.id
}
