data "cloudstack_storage_pool" "main" {
  name = "PS0"
}

output "free_gib" {
  value = data.cloudstack_storage_pool.main.size - data.cloudstack_storage_pool.main.used
}
