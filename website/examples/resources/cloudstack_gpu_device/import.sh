# By ID, or as HOST/BUS_ADDRESS with the name or ID of the host.
terraform import cloudstack_gpu_device.a100 kvm-07/3b:00.0
