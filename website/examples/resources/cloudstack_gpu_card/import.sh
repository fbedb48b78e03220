# By name or by ID.
terraform import cloudstack_gpu_card.l40s "NVIDIA L40S"
