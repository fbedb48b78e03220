resource "cloudstack_vpc" "platform" {
  name         = "platform"
  cidr         = "10.20.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = "Sandbox-simulator"
}

resource "cloudstack_network_acl" "workers" {
  name   = "workers"
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_network_acl_rule" "workers" {
  acl_id = cloudstack_network_acl.workers.id

  # Without this, a rule that someone adds by hand never shows in a plan.
  managed = true

  rule {
    description = "The guest tier stays out"
    action      = "deny"
    protocol    = "all"
    cidr_list   = ["10.20.9.0/24"]
  }

  rule {
    protocol  = "tcp"
    ports     = ["22", "8000-8010"]
    cidr_list = [cloudstack_vpc.platform.cidr]
  }

  rule {
    protocol  = "icmp"
    cidr_list = [cloudstack_vpc.platform.cidr]
  }
}
