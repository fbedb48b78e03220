data "cloudstack_zone" "main" {
  name = "Sandbox-simulator"
}

data "cloudstack_disk_offering" "custom" {
  name = "Custom"
}

resource "cloudstack_volume" "checkpoints" {
  name             = "checkpoints"
  zone_id          = data.cloudstack_zone.main.id
  disk_offering_id = data.cloudstack_disk_offering.custom.id
  size             = 50
}
