data "cloudstack_quota_tariff" "running_instances" {
  usage_type = 1
}

output "prices" {
  value = { for tariff in data.cloudstack_quota_tariff.running_instances.tariffs : tariff.name => tariff.tariff_value }
}
