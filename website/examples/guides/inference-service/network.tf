terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

locals {
  zone        = "Sandbox-simulator"
  office_cidr = "172.20.0.0/16"
}

resource "cloudstack_vpc" "platform" {
  name         = "platform"
  cidr         = "10.20.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = local.zone
}

resource "cloudstack_network_acl" "serving" {
  name   = "serving"
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_network_acl_ruleset" "serving" {
  acl_id  = cloudstack_network_acl.serving.id
  managed = true

  rule {
    rule_number = 100
    description = "The service, from everywhere"
    protocol    = "tcp"
    port        = "443"
    cidr_list   = ["0.0.0.0/0"]
  }

  rule {
    rule_number = 110
    description = "SSH, from the office only"
    protocol    = "tcp"
    port        = "22"
    cidr_list   = [local.office_cidr]
  }
}

resource "cloudstack_network" "serving" {
  name             = "serving"
  cidr             = "10.20.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingForVpcNetworks"
  vpc_id           = cloudstack_vpc.platform.id
  acl_id           = cloudstack_network_acl.serving.id
  zone             = local.zone
}
