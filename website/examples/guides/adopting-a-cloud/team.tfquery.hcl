# Everything in one project. Any member may run this. Remove the blocks that you do not want.

variable "project" {
  type        = string
  description = "Name or ID of the project."
}

# Without a limit, a list block stops after 100 objects.
locals {
  limit = 100000
}

# Images

list "cloudstack_template" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_template_permission" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_iso" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_attach_iso" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

# Networks

list "cloudstack_vpc" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_network" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_private_gateway" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_static_route" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_loadbalancer" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

# ACLs and security groups

list "cloudstack_network_acl" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_network_acl_ruleset" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_security_group" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_security_group_rule" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

# Public addresses

list "cloudstack_ipaddress" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_static_nat" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_firewall" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_egress_firewall" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_ipv6_firewall" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_port_forward" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_loadbalancer_rule" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_ssl_certificate" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

# VPNs

list "cloudstack_vpn_gateway" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_vpn_customer_gateway" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_vpn_connection" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_remote_access_vpn" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_vpn_user" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

# Instances

list "cloudstack_instance" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_nic" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_secondary_ipaddress" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_affinity_group" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_ssh_keypair" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_user_data" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_instance_schedule" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

# Snapshots and backups

list "cloudstack_snapshot" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_snapshot_policy" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_instance_snapshot" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_instance_backup" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

# Autoscaling

list "cloudstack_condition" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_autoscale_policy" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_autoscale_vm_profile" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_autoscale_vm_group" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

# Storage

list "cloudstack_disk" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_bucket" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_shared_filesystem" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

# Kubernetes

list "cloudstack_cni_configuration" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}

list "cloudstack_kubernetes_cluster" "all" {
  provider = cloudstack
  limit    = local.limit
  config {
    project = var.project
  }
}
