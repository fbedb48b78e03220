resource "cloudstack_network" "dmz" {
  name             = "dmz"
  cidr             = "10.20.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "gateway" {
  name             = "gateway"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.dmz.id
  expunge          = true
}

resource "cloudstack_ipaddress" "gateway" {
  # Taken from the instance, so that the network has its source NAT address by now.
  network_id = cloudstack_instance.gateway.network_id
}

resource "cloudstack_static_nat" "gateway" {
  ip_address_id      = cloudstack_ipaddress.gateway.id
  virtual_machine_id = cloudstack_instance.gateway.id
}
