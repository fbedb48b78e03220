# A second zone. It stays disabled, so that the rest of the fleet does not see it.

resource "cloudstack_zone" "west" {
  name          = "west"
  network_type  = "Advanced"
  dns1          = "192.0.2.${var.revision}"
  internal_dns1 = "192.0.2.6"
}

resource "cloudstack_physical_network" "west" {
  name    = "west"
  zone_id = cloudstack_zone.west.id
  vlan    = "100-${200 * var.revision}"
}

resource "cloudstack_traffic_type" "public" {
  physical_network_id = cloudstack_physical_network.west.id
  traffic_type        = "Public"
  kvm_network_label   = "cloudbr${var.revision}"
}

resource "cloudstack_network_service_provider" "router" {
  name                = "VirtualRouter"
  physical_network_id = cloudstack_physical_network.west.id
}

resource "cloudstack_network_service_provider_state" "vpc" {
  name                = "VpcVirtualRouter"
  physical_network_id = cloudstack_physical_network.west.id
  enabled             = var.revision > 1
}

resource "cloudstack_pod" "west" {
  name     = "west"
  zone_id  = cloudstack_zone.west.id
  gateway  = "172.16.20.1"
  netmask  = "255.255.255.0"
  start_ip = "172.16.20.${10 * var.revision}"
}

resource "cloudstack_vlan_ip_range" "west" {
  physical_network_id = cloudstack_traffic_type.public.physical_network_id
  gateway             = "198.51.100.1"
  netmask             = "255.255.255.0"
  start_ip            = "198.51.100.10"
  end_ip              = "198.51.100.${20 * var.revision}"
}

resource "cloudstack_storage_network_ip_range" "west" {
  pod_id   = cloudstack_pod.west.id
  gateway  = "172.16.21.1"
  netmask  = "255.255.255.0"
  start_ip = "172.16.21.10"
  vlan     = 20 + var.revision
}
