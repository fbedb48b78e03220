resource "cloudstack_vpc" "platform" {
  name         = "platform"
  cidr         = "10.20.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = "Sandbox-simulator"
}

resource "cloudstack_private_gateway" "storage" {
  vpc_id     = cloudstack_vpc.platform.id
  vlan       = "3000"
  ip_address = "172.30.0.2"
  gateway    = "172.30.0.1"
  netmask    = "255.255.255.0"
}

resource "cloudstack_static_route" "storage" {
  gateway_id = cloudstack_private_gateway.storage.id
  cidr       = "172.31.0.0/16"
}
