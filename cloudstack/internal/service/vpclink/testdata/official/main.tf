# The state beside this file was written from the official schema, and not by the official provider.

terraform {
  required_providers {
    cloudstack = { source = "cloudstack/cloudstack" }
  }
}

resource "cloudstack_private_gateway" "g" {
  vpc_id     = "VPC-ID"
  acl_id     = "ACL-ID"
  gateway    = "172.30.0.1"
  ip_address = "172.30.0.2"
  netmask    = "255.255.255.0"
  vlan       = "3000"
}

resource "cloudstack_static_route" "r" {
  gateway_id = "GATEWAY-ID"
  cidr       = "172.31.0.0/24"
}

resource "cloudstack_loadbalancer" "b" {
  name                     = "web"
  algorithm                = "source"
  scheme                   = "Internal"
  networkid                = "TIER-ID"
  sourceipaddressnetworkid = "TIER-ID"
  sourceport               = 80
  instanceport             = 8000
}
