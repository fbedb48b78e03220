resource "cloudstack_vpc_offering" "small" {
  name               = "small"
  display_text       = local.note
  supported_services = ["Dhcp", "Dns"]
}

resource "cloudstack_network_offering" "balanced" {
  name                  = "balanced"
  display_text          = local.note
  guest_ip_type         = "Isolated"
  supported_services    = ["Dhcp", "Dns", "SourceNat", "NetworkACL", "Lb"]
  service_provider_list = { Lb = "InternalLbVm" }
  enable                = true
}

resource "cloudstack_network" "balanced" {
  name             = "balanced"
  cidr             = "10.20.7.0/24"
  network_offering = cloudstack_network_offering.balanced.id
  vpc_id           = cloudstack_vpc.platform.id
  zone             = local.zone
}

resource "cloudstack_loadbalancer" "internal" {
  name         = "internal"
  algorithm    = "source"
  networkid    = cloudstack_network.balanced.id
  sourceport   = 80
  instanceport = 8000
}

resource "cloudstack_private_gateway" "archive" {
  vpc_id     = cloudstack_vpc.platform.id
  vlan       = "3000"
  ip_address = "172.30.0.2"
  gateway    = "172.30.0.1"
  netmask    = "255.255.255.0"
}

resource "cloudstack_static_route" "archive" {
  gateway_id = cloudstack_private_gateway.archive.id
  cidr       = "172.31.0.0/16"
}
