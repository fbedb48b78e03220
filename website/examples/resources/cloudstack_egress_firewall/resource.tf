resource "cloudstack_network" "workers" {
  name             = "workers"
  cidr             = "10.20.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_egress_firewall" "workers" {
  network_id = cloudstack_network.workers.id

  rule {
    protocol = "tcp"
    ports    = ["443"]
  }

  rule {
    protocol       = "udp"
    ports          = ["53", "123"]
    dest_cidr_list = ["198.51.100.0/24"]
  }
}
