resource "cloudstack_ipaddress" "serving" {
  network_id = cloudstack_network.front.id
  tags       = local.tags
}

resource "cloudstack_ipaddress" "trainer" {
  network_id = cloudstack_network.front.id
}

resource "cloudstack_static_nat" "trainer" {
  ip_address_id      = cloudstack_ipaddress.trainer.id
  virtual_machine_id = cloudstack_instance.trainer.id
}

resource "cloudstack_firewall" "serving" {
  ip_address_id = cloudstack_ipaddress.serving.id
  rule {
    protocol  = "tcp"
    ports     = ["80", "2222"]
    cidr_list = ["203.0.113.0/24"]
  }
}

resource "cloudstack_egress_firewall" "front" {
  network_id = cloudstack_network.front.id
  rule {
    protocol = "tcp"
    ports    = ["443"]
  }
}

resource "cloudstack_port_forward" "ssh" {
  ip_address_id = cloudstack_ipaddress.serving.id
  forward {
    protocol           = "tcp"
    public_port        = 2222
    private_port       = 22
    virtual_machine_id = cloudstack_instance.model.id
  }
}

resource "cloudstack_loadbalancer_rule" "inference" {
  name          = "inference"
  description   = local.note
  ip_address_id = cloudstack_ipaddress.serving.id
  algorithm     = "leastconn"
  public_port   = 80
  private_port  = 8000
  member_ids    = [cloudstack_instance.model.id]
}
