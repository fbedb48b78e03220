resource "cloudstack_network" "web" {
  name             = "web"
  cidr             = "10.20.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_ipaddress" "web" {
  network_id = cloudstack_network.web.id
}

resource "cloudstack_firewall" "web" {
  ip_address_id = cloudstack_ipaddress.web.id

  rule {
    protocol  = "tcp"
    ports     = ["80", "443"]
    cidr_list = ["0.0.0.0/0"]
  }

  rule {
    protocol  = "icmp"
    icmp_type = 8
    icmp_code = 0
    cidr_list = ["203.0.113.0/24"]
  }
}
