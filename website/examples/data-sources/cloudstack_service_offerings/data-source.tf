data "cloudstack_service_offerings" "fixed" {
  kind = "fixed"

  filter {
    name  = "name"
    value = "Instance$"
  }
}

output "memory_by_offering" {
  value = { for o in data.cloudstack_service_offerings.fixed.service_offerings : o.name => o.memory }
}
