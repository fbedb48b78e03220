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
    protocol  = "tcp"
    port      = "22"
    cidr_list = [cloudstack_vpc.platform.cidr]
  }
}

resource "cloudstack_network" "workers" {
  name             = "workers"
  cidr             = "10.20.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingForVpcNetworks"
  vpc_id           = cloudstack_vpc.platform.id
  acl_id           = cloudstack_network_acl.workers.id
  zone             = "Sandbox-simulator"
}
