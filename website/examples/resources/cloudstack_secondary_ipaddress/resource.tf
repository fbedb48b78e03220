resource "cloudstack_network" "front" {
  name             = "front"
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "web" {
  name             = "web"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.front.id
  expunge          = true
}

resource "cloudstack_secondary_ipaddress" "service" {
  virtual_machine_id = cloudstack_instance.web.id
  ip_address         = "10.10.1.80"
}
