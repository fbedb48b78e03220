# The caller's own account.
data "cloudstack_account" "mine" {}

output "gpus_left" {
  value = data.cloudstack_account.mine.gpu_limit < 0 ? "unlimited" : data.cloudstack_account.mine.gpu_available
}
