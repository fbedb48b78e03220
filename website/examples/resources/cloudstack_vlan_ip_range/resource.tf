data "cloudstack_zone" "main" {
  name = "Sandbox-simulator"
}

resource "cloudstack_vlan_ip_range" "public" {
  zone_id  = data.cloudstack_zone.main.id
  vlan     = "60"
  gateway  = "198.51.100.1"
  netmask  = "255.255.255.0"
  start_ip = "198.51.100.10"
  end_ip   = "198.51.100.99"
}
