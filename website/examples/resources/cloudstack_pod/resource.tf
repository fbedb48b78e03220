data "cloudstack_zone" "main" {
  name = "Sandbox-simulator"
}

resource "cloudstack_pod" "rack2" {
  name     = "rack2"
  zone_id  = data.cloudstack_zone.main.id
  gateway  = "172.16.20.1"
  netmask  = "255.255.255.0"
  start_ip = "172.16.20.200"
}
