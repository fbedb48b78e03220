resource "cloudstack_role" "auditor" {
  name        = "Auditor"
  type        = "User"
  description = local.note
}

resource "cloudstack_role_permission" "auditor" {
  role_id = cloudstack_role.auditor.id

  permission {
    rule       = "list*"
    permission = "allow"
  }

  permission {
    rule       = "*"
    permission = "deny"
  }
}

resource "cloudstack_quota_tariff" "volumes" {
  name       = "volumes"
  usage_type = 6
  value      = var.revision / 10
}

resource "cloudstack_cni_configuration" "calico" {
  count      = var.release >= 4.21 ? 1 : 0
  name       = "calico"
  cni_config = "- /opt/bin/install-calico"
}

resource "cloudstack_network" "dual_stack" {
  name             = "dual-stack"
  cidr             = "10.10.6.0/24"
  network_offering = "DualStackNetworkOffering"
  zone             = local.zone
}

resource "cloudstack_ipv6_firewall" "dual_stack" {
  network_id = cloudstack_network.dual_stack.id

  rule {
    protocol  = "tcp"
    ports     = ["443"]
    cidr_list = ["::/0"]
  }
}
