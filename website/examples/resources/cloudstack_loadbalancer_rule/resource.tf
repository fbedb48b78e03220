resource "cloudstack_network" "serving" {
  name             = "serving"
  cidr             = "10.20.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "model" {
  count = 2

  name             = "model-${count.index}"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.serving.id
  expunge          = true
}

resource "cloudstack_ipaddress" "serving" {
  network_id = cloudstack_network.serving.id
}

resource "cloudstack_loadbalancer_rule" "inference" {
  name          = "inference"
  ip_address_id = cloudstack_ipaddress.serving.id
  algorithm     = "leastconn"
  public_port   = 80
  private_port  = 8000
  member_ids    = cloudstack_instance.model[*].id
}
