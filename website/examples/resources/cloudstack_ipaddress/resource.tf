resource "cloudstack_network" "edge" {
  name             = "edge"
  cidr             = "10.20.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_ipaddress" "edge" {
  network_id = cloudstack_network.edge.id
  tags       = { use = "ingress" }
}
