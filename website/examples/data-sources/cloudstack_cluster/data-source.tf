data "cloudstack_cluster" "main" {
  name      = "C0"
  zone_name = "Sandbox-simulator"
}

output "percent_used" {
  value = { for entry in data.cloudstack_cluster.main.capacity : entry.name => entry.percent_used }
}
