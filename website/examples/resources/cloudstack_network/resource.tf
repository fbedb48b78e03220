resource "cloudstack_network" "training" {
  name             = "training"
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

# A shared network on a VLAN, with IPv6. Only the root admin can create one.
resource "cloudstack_network" "storage" {
  name             = "storage"
  network_offering = "DefaultSharedNetworkOffering"
  zone             = "Sandbox-simulator"
  vlan             = 900

  cidr    = "10.10.2.0/24"
  startip = "10.10.2.10"
  endip   = "10.10.2.200"

  ip6cidr = "2001:db8:2::/64"
  ip6dns1 = "2001:db8::53"
}
