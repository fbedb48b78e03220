# Everything in a cloud. Run this with the keys of a root admin, and remove the blocks that you do not want.

# Without a limit, a list block stops after 100 objects.
locals {
  limit = 100000
}

# Infrastructure

list "cloudstack_zone" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_physical_network" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_traffic_type" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_network_service_provider" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_pod" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_vlan_ip_range" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_storage_network_ip_range" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_cluster" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_host" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_storage_pool" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_secondary_storage" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_dedication" "all" {
  provider = cloudstack
  limit    = local.limit
}

# GPUs

list "cloudstack_gpu_card" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_vgpu_profile" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_gpu_device" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Offerings

list "cloudstack_service_offering_fixed" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_service_offering_constrained" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_service_offering_unconstrained" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_disk_offering" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_network_offering" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_vpc_offering" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Tenancy

list "cloudstack_role" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_role_permission" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_quota_tariff" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_domain" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_account" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_user" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_project" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_project_member" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_limits" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Images

list "cloudstack_template" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_template_permission" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_iso" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_attach_iso" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Networks

list "cloudstack_vpc" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_network" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_private_gateway" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_static_route" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_loadbalancer" "all" {
  provider = cloudstack
  limit    = local.limit
}

# ACLs and security groups

list "cloudstack_network_acl" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_network_acl_ruleset" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_security_group" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_security_group_rule" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Public addresses

list "cloudstack_ipaddress" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_static_nat" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_firewall" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_egress_firewall" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_ipv6_firewall" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_port_forward" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_loadbalancer_rule" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_ssl_certificate" "all" {
  provider = cloudstack
  limit    = local.limit
}

# VPNs

list "cloudstack_vpn_gateway" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_vpn_customer_gateway" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_vpn_connection" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_remote_access_vpn" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_vpn_user" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Instances

list "cloudstack_instance" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_nic" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_secondary_ipaddress" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_affinity_group" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_ssh_keypair" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_user_data" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_instance_schedule" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Snapshots and backups

list "cloudstack_snapshot" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_snapshot_policy" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_instance_snapshot" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_backup_offering" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_instance_backup" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Autoscaling

list "cloudstack_counter" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_condition" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_autoscale_policy" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_autoscale_vm_profile" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_autoscale_vm_group" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Storage

list "cloudstack_disk" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_object_store" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_bucket" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_shared_filesystem" "all" {
  provider = cloudstack
  limit    = local.limit
}

# Kubernetes

list "cloudstack_kubernetes_version" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_cni_configuration" "all" {
  provider = cloudstack
  limit    = local.limit
}

list "cloudstack_kubernetes_cluster" "all" {
  provider = cloudstack
  limit    = local.limit
}
