resource "cloudstack_network" "lab" {
  name             = "lab"
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
  source_nat_ip    = true
}

resource "cloudstack_remote_access_vpn" "lab" {
  ip_address_id = cloudstack_network.lab.source_nat_ip_id
  ip_range      = "10.10.2.1-10.10.2.16"
}

# Without this, no client reaches the VPN.
resource "cloudstack_firewall" "vpn" {
  ip_address_id = cloudstack_network.lab.source_nat_ip_id

  rule {
    protocol  = "udp"
    ports     = ["500", "1701", "4500"]
    cidr_list = ["203.0.113.0/24"]
  }
}
