output "ids" {
  description = "IDs of the instances. Every list is in the order of their numbers."
  value       = cloudstack_instance.this[*].id
}

output "names" {
  description = "Host names."
  value       = cloudstack_instance.this[*].name
}

output "ip_addresses" {
  description = "Addresses of the default NICs."
  value       = cloudstack_instance.this[*].ip_address
}

output "interface_addresses" {
  description = "For each instance, its addresses in the order of network_interfaces."
  value       = [for instance in cloudstack_instance.this : instance.network_interface[*].ip_address]
}

output "public_ips" {
  description = "Public addresses. The list is empty unless public_ips is true."
  value       = cloudstack_ipaddress.this[*].ip_address
}

output "public_ip_ids" {
  description = "IDs of the public addresses, for cloudstack_firewall."
  value       = cloudstack_static_nat.this[*].ip_address_id
}

output "data_disk_ids" {
  description = "For each instance, the IDs of its data disks by name."
  value       = [for i in range(var.instance_count) : { for name in keys(var.data_disks) : name => cloudstack_disk.this["${i}-${name}"].id }]
}

output "service_offering_id" {
  description = "ID of the service offering, existing or new."
  value       = local.offering_id
}

output "gpu" {
  description = "The card, profile, profile_id and count of each instance's GPUs. It is null if they have none."
  value       = local.gpu.count > 0 ? local.gpu : null
}
