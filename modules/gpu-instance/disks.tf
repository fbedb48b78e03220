data "cloudstack_disk_offering" "this" {
  for_each = var.data_disks

  id      = can(regex(local.uuid, each.value.disk_offering)) ? each.value.disk_offering : null
  name    = can(regex(local.uuid, each.value.disk_offering)) ? null : each.value.disk_offering
  zone_id = data.cloudstack_zone.this.id
}

resource "cloudstack_disk" "this" {
  for_each = {
    for pair in setproduct(range(var.instance_count), keys(var.data_disks)) :
    "${pair[0]}-${pair[1]}" => { instance = pair[0], disk = pair[1] }
  }

  name          = "${var.name_prefix}-${each.key}"
  zone          = var.zone
  project       = var.project
  disk_offering = data.cloudstack_disk_offering.this[each.value.disk].id
  size          = var.data_disks[each.value.disk].size
  tags          = var.labels

  attach             = true
  virtual_machine_id = cloudstack_instance.this[each.value.instance].id
  device_id          = var.data_disks[each.value.disk].device_id

  # A plain user may not rename a disk, and would be unable to change name_prefix.
  lifecycle {
    ignore_changes = [name]
  }
}

locals {
  # The keys of data disks have a hyphen, so those of root disks cannot clash with them.
  snapshotted_disks = var.snapshot_policy == null ? {} : merge(
    { for key, disk in cloudstack_disk.this : key => disk.id },
    { for i, instance in cloudstack_instance.this : tostring(i) => instance.root_volume_id if var.snapshot_policy.root_disk },
  )
}

resource "cloudstack_snapshot_policy" "this" {
  for_each = local.snapshotted_disks

  volume_id     = each.value
  interval_type = var.snapshot_policy.interval_type
  schedule      = var.snapshot_policy.schedule
  timezone      = var.snapshot_policy.timezone
  max_snaps     = var.snapshot_policy.max_snaps
  tags          = var.labels
}
