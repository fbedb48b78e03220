resource "cloudstack_security_group" "cluster" {
  name = "cluster"
}

resource "cloudstack_security_group_rule" "cluster" {
  security_group_id = cloudstack_security_group.cluster.id

  rule {
    protocol  = "tcp"
    ports     = ["22", "6443"]
    cidr_list = ["203.0.113.0/24"]
  }

  rule {
    protocol                 = "all"
    user_security_group_list = [cloudstack_security_group.cluster.name]
  }
}
