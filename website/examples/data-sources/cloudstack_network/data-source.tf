resource "cloudstack_network" "training" {
  name             = "training"
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

data "cloudstack_network" "training" {
  name = cloudstack_network.training.name
  zone = "Sandbox-simulator"
}
