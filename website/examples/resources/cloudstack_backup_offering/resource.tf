resource "cloudstack_backup_offering" "gold" {
  name        = "gold"
  external_id = "gold-policy"
  zone        = "Sandbox-simulator"
}
