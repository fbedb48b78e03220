resource "cloudstack_network" "front" {
  name             = "front"
  display_text     = local.note
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = local.zone
  source_nat_ip    = true
}

resource "cloudstack_vpc" "platform" {
  name         = "platform"
  display_text = local.note
  cidr         = "10.20.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = local.zone
}

resource "cloudstack_network" "storage" {
  name             = "storage"
  cidr             = "10.20.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingForVpcNetworks"
  vpc_id           = cloudstack_vpc.platform.id
  acl_id           = cloudstack_network_acl.storage.id
  zone             = local.zone
}
