# The operator has made this offering, whose internet protocol is DualStack.
resource "cloudstack_network" "web" {
  name             = "web"
  cidr             = "10.31.0.0/24"
  network_offering = "DualStackNetworkOffering"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_ipv6_firewall" "web" {
  network_id = cloudstack_network.web.id

  rule {
    protocol  = "tcp"
    ports     = ["80", "443"]
    cidr_list = ["::/0"]
  }

  rule {
    protocol  = "tcp"
    ports     = ["22"]
    cidr_list = ["2001:db8:100::/48"]
  }
}
