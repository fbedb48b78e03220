terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

variable "name" {
  default = "west"
}

resource "cloudstack_zone" "main" {
  name             = var.name
  network_type     = "Advanced"
  allocation_state = "Enabled"
  dns1             = "192.0.2.6"
  internal_dns1    = "192.0.2.6"
}

resource "cloudstack_physical_network" "main" {
  name    = var.name
  zone_id = cloudstack_zone.main.id
  vlan    = "100-400"
}

resource "cloudstack_traffic_type" "main" {
  for_each = { Management = "cloudbr0", Guest = "cloudbr1", Public = "cloudbr1" }

  physical_network_id = cloudstack_physical_network.main.id
  traffic_type        = each.key
  kvm_network_label   = each.value
}

resource "cloudstack_network_service_provider" "router" {
  physical_network_id = cloudstack_physical_network.main.id
  name                = "VirtualRouter"
}

resource "cloudstack_vlan_ip_range" "public" {
  zone_id  = cloudstack_zone.main.id
  vlan     = 50
  gateway  = "198.51.100.1"
  netmask  = "255.255.255.0"
  start_ip = "198.51.100.10"
  end_ip   = "198.51.100.99"
}
