locals {
  internal_dns = coalescelist(var.internal_dns, var.dns)
}

resource "cloudstack_zone" "this" {
  name               = var.name
  network_type       = "Advanced"
  allocation_state   = var.enabled ? "Enabled" : "Disabled"
  dns1               = var.dns[0]
  dns2               = try(var.dns[1], null)
  internal_dns1      = local.internal_dns[0]
  internal_dns2      = try(local.internal_dns[1], null)
  guest_cidr_address = var.guest_cidr
}

# CloudStack cannot rename a physical network, so its name does not follow the zone's.
resource "cloudstack_physical_network" "this" {
  name              = "main"
  zone_id           = cloudstack_zone.this.id
  isolation_methods = ["VLAN"]
  vlan              = var.guest_vlans
}

resource "cloudstack_traffic_type" "this" {
  for_each = {
    Management = var.bridges.management
    Storage    = var.bridges.management
    Guest      = var.bridges.guest
    Public     = var.bridges.public
  }

  physical_network_id = cloudstack_physical_network.this.id
  traffic_type        = each.key
  kvm_network_label   = each.value
}

resource "cloudstack_network_service_provider" "this" {
  for_each = toset(["VirtualRouter", "VpcVirtualRouter", "InternalLbVm", "ConfigDrive"])

  physical_network_id = cloudstack_physical_network.this.id
  name                = each.key
  state               = "Enabled"
}

resource "cloudstack_vlan_ip_range" "this" {
  for_each = var.public_ranges

  zone_id  = cloudstack_zone.this.id
  vlan     = coalesce(each.value.vlan, "untagged")
  gateway  = each.value.gateway
  netmask  = each.value.netmask
  start_ip = each.value.start_ip
  end_ip   = each.value.end_ip

  depends_on = [cloudstack_traffic_type.this]
}
