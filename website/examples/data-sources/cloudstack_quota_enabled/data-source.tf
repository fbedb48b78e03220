data "cloudstack_quota_enabled" "this" {}

output "usage_is_charged" {
  value = data.cloudstack_quota_enabled.this.enabled
}
