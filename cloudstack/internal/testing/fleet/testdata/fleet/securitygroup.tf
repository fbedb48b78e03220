resource "cloudstack_security_group" "workers" {
  name    = "workers"
  project = cloudstack_project.training.id
}

resource "cloudstack_security_group_rule" "workers" {
  security_group_id = cloudstack_security_group.workers.id
  rule {
    protocol  = "tcp"
    ports     = ["22"]
    cidr_list = ["203.0.113.0/24"]
  }
  rule {
    traffic_type = "egress"
    protocol     = "tcp"
    ports        = ["443"]
    cidr_list    = ["198.51.100.0/24"]
  }
}
