resource "cloudstack_backup_offering" "gold" {
  name        = "gold"
  external_id = "gold-policy"
  zone        = "Sandbox-simulator"
}

data "cloudstack_backup_offering" "gold" {
  name      = cloudstack_backup_offering.gold.name
  zone_name = "Sandbox-simulator"
}
