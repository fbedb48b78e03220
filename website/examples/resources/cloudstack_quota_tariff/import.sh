# By name or by ID.
terraform import cloudstack_quota_tariff.gpu gpu-instances
