resource "cloudstack_network" "lab" {
  name             = "lab"
  cidr             = "10.20.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "bastion" {
  name             = "bastion"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.lab.id
  expunge          = true
}

resource "cloudstack_ipaddress" "lab" {
  network_id = cloudstack_network.lab.id
}

resource "cloudstack_port_forward" "ssh" {
  ip_address_id = cloudstack_ipaddress.lab.id

  forward {
    protocol           = "tcp"
    public_port        = 2222
    private_port       = 22
    virtual_machine_id = cloudstack_instance.bastion.id
  }
}

resource "cloudstack_firewall" "ssh" {
  ip_address_id = cloudstack_ipaddress.lab.id

  rule {
    protocol  = "tcp"
    ports     = ["2222"]
    cidr_list = ["203.0.113.0/24"]
  }
}
