data "cloudstack_quota" "admin" {
  account = "admin"
}

output "balances" {
  value = data.cloudstack_quota.admin.quotas[*].balance
}
