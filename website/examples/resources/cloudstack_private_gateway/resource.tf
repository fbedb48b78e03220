resource "cloudstack_vpc" "platform" {
  name         = "platform"
  cidr         = "10.20.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = "Sandbox-simulator"
}

resource "cloudstack_network" "link" {
  name             = "link"
  network_offering = "DefaultL2NetworkOffering"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_network_acl" "link" {
  name   = "link"
  vpc_id = cloudstack_vpc.platform.id
}

# A root admin can set vlan in place of associated_network_id.
resource "cloudstack_private_gateway" "storage" {
  vpc_id                = cloudstack_vpc.platform.id
  associated_network_id = cloudstack_network.link.id
  acl_id                = cloudstack_network_acl.link.id
  ip_address            = "172.30.0.2"
  gateway               = "172.30.0.1"
  netmask               = "255.255.255.0"
}
