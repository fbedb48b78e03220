# An instance of its own, because an instance snapshot would stand in the way of the changes to the others.
resource "cloudstack_instance" "builder" {
  name             = "builder"
  service_offering = "Small Instance"
  template         = cloudstack_template.cuda.id
  network_id       = cloudstack_network.storage.id
  zone             = local.zone
  expunge          = true
}

resource "cloudstack_instance_snapshot" "builder" {
  name               = "before-upgrade"
  virtual_machine_id = cloudstack_instance.builder.id
}

resource "cloudstack_snapshot" "datasets" {
  name      = "datasets-copy"
  volume_id = cloudstack_disk.datasets.id
}

resource "cloudstack_snapshot_policy" "datasets" {
  volume_id     = cloudstack_disk.datasets.id
  interval_type = "DAILY"
  schedule      = "30:02"
  timezone      = "UTC"
  max_snaps     = var.revision
}

resource "cloudstack_template_permission" "cuda" {
  template_id = cloudstack_template.cuda.id
  accounts    = [cloudstack_account.guests.account]
}

resource "cloudstack_iso" "drivers" {
  name         = "drivers"
  display_text = local.note
  url          = "https://images.example.com/drivers.iso"
  zone         = local.zone
  bootable     = false
}

resource "cloudstack_attach_iso" "drivers" {
  iso_id             = cloudstack_iso.drivers.id
  virtual_machine_id = cloudstack_instance.builder.id
}

resource "cloudstack_instance_schedule" "night" {
  count = var.release >= 4.19 ? 1 : 0

  virtual_machine_id = cloudstack_instance.builder.id
  action             = "stop"
  schedule           = "${var.revision} 20 * * *"
  timezone           = "UTC"
}

resource "cloudstack_backup_offering" "gold" {
  name        = "gold"
  description = local.note
  external_id = "gold-policy"
  zone        = local.zone
}

resource "cloudstack_instance_backup" "builder" {
  virtual_machine_id = cloudstack_instance.builder.id
  backup_offering    = cloudstack_backup_offering.gold.id

  schedule {
    interval_type = "DAILY"
    schedule      = "${var.revision}:02"
    timezone      = "UTC"
  }
}
