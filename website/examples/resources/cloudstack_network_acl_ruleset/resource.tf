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

resource "cloudstack_network_acl_ruleset" "workers" {
  acl_id = cloudstack_network_acl.workers.id

  # Without this, a rule that someone adds by hand never shows in a plan.
  managed = true

  rule {
    rule_number = 100
    protocol    = "tcp"
    port        = "22"
    cidr_list   = [cloudstack_vpc.platform.cidr]
  }

  rule {
    rule_number  = 200
    traffic_type = "egress"
    protocol     = "all"
    cidr_list    = ["0.0.0.0/0"]
  }
}
