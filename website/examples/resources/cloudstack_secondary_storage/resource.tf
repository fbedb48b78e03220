data "cloudstack_zone" "main" {
  name = "Sandbox-simulator"
}

resource "cloudstack_secondary_storage" "images" {
  name    = "images"
  zone_id = data.cloudstack_zone.main.id
  url     = "nfs://192.0.2.6/export/images"
}
