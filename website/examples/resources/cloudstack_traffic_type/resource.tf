resource "cloudstack_zone" "west" {
  name          = "west"
  network_type  = "Advanced"
  dns1          = "192.0.2.53"
  internal_dns1 = "192.0.2.53"
}

resource "cloudstack_physical_network" "main" {
  name    = "main"
  zone_id = cloudstack_zone.west.id
  vlan    = "100-400"
}

resource "cloudstack_traffic_type" "guest" {
  physical_network_id = cloudstack_physical_network.main.id
  traffic_type        = "Guest"
  kvm_network_label   = "cloudbr1"
}
