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
