output "zone_id" {
  description = "ID of the zone. What refers to it is created after the whole zone, and destroyed before it."
  value       = cloudstack_zone.this.id

  depends_on = [
    cloudstack_network_service_provider.this,
    cloudstack_vlan_ip_range.this,
    cloudstack_storage_pool.this,
    cloudstack_secondary_storage.this,
    cloudstack_gpu_discovery.this,
  ]
}

output "physical_network_id" {
  description = "ID of the physical network."
  value       = cloudstack_physical_network.this.id
}

output "pod_ids" {
  description = "IDs of the pods, under the keys of pods."
  value       = { for name, pod in cloudstack_pod.this : name => pod.id }
}

output "cluster_ids" {
  description = "IDs of the clusters, under the keys of clusters."
  value       = { for name, cluster in cloudstack_cluster.this : name => cluster.id }
}

output "host_ids" {
  description = "IDs of the hosts, under the keys of hosts."
  value       = { for name, host in cloudstack_host.this : name => host.id }
}

output "gpus" {
  description = "How many GPUs or vGPUs the hosts have of each CARD/PROFILE."
  value       = { for name, ids in local.profiles : name => length(ids) }
}

output "offering_ids" {
  description = "IDs of the offerings, under the keys of offerings."
  value       = { for name, offering in cloudstack_service_offering_fixed.this : name => offering.id }
}
