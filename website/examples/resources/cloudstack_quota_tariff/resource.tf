resource "cloudstack_quota_tariff" "gpu" {
  name        = "gpu-instances"
  description = "Running instances whose offering has GPUs"
  usage_type  = 1
  value       = 450

  activation_rule = "value.computeOffering.name.startsWith('gpu.')"
}
