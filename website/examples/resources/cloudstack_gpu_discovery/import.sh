# By the name or ID of the host. The import runs no discovery.
terraform import cloudstack_gpu_discovery.newest kvm-07
