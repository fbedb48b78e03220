# What the tests need around a fleet, on the simulator's inventory.

terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

locals {
  zone = "Sandbox-simulator"
}

resource "cloudstack_project" "team" {
  name = "team"
}

resource "cloudstack_network" "isolated" {
  count = 2

  name             = "isolated-${count.index}"
  cidr             = "10.1.${count.index}.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = local.zone
  project          = cloudstack_project.team.id
}

resource "cloudstack_vpc" "team" {
  name         = "team"
  cidr         = "10.2.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = local.zone
  project      = cloudstack_project.team.id
}

resource "cloudstack_network" "tier" {
  name             = "tier"
  cidr             = "10.2.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingForVpcNetworks"
  zone             = local.zone
  vpc_id           = cloudstack_vpc.team.id
}

resource "cloudstack_ssh_keypair" "operator" {
  name    = "operator"
  project = cloudstack_project.team.id
}

data "cloudstack_vgpu_profile" "slice" {
  name = "sim-2q"
}

resource "cloudstack_service_offering_unconstrained" "slice" {
  name = "gpu.slice"

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
  }
}

output "project_id" {
  value = cloudstack_project.team.id
}

output "network_ids" {
  value = cloudstack_network.isolated[*].id
}

output "vpc_id" {
  value = cloudstack_vpc.team.id
}

output "tier_id" {
  value = cloudstack_network.tier.id
}

output "offering_id" {
  value = cloudstack_service_offering_unconstrained.slice.id
}
