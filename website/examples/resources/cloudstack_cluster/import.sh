# By ID, name or POD/NAME.
terraform import cloudstack_cluster.gpu POD0/gpu
