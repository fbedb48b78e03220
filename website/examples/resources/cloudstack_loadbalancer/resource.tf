resource "cloudstack_vpc" "platform" {
  name         = "platform"
  cidr         = "10.20.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = "Sandbox-simulator"
}

resource "cloudstack_network" "models" {
  name             = "models"
  cidr             = "10.20.2.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingForVpcNetworksWithInternalLB"
  vpc_id           = cloudstack_vpc.platform.id
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "model" {
  name             = "model"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  network_id       = cloudstack_network.models.id
  ip_address       = "10.20.2.21"
  zone             = "Sandbox-simulator"
  expunge          = true
}

resource "cloudstack_loadbalancer" "models" {
  name              = "models"
  algorithm         = "leastconn"
  networkid         = cloudstack_network.models.id
  sourceipaddress   = "10.20.2.10"
  sourceport        = 80
  instanceport      = 8000
  virtualmachineids = [cloudstack_instance.model.id]
}
