resource "cloudstack_disk" "datasets" {
  name               = "datasets"
  disk_offering      = cloudstack_disk_offering.scratch.id
  size               = 10 * var.revision
  zone               = local.zone
  shrink_ok          = true
  attach             = true
  virtual_machine_id = cloudstack_instance.model.id
}

data "cloudstack_zone" "main" {
  name = local.zone
}

resource "cloudstack_volume" "checkpoints" {
  name             = "checkpoints"
  zone_id          = data.cloudstack_zone.main.id
  disk_offering_id = cloudstack_disk_offering.scratch.id
  size             = 5
}

resource "cloudstack_attach_volume" "checkpoints" {
  volume_id          = cloudstack_volume.checkpoints.id
  virtual_machine_id = cloudstack_instance.trainer.id
}
