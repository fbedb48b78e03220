# By ID, name or CLUSTER/NAME. You do not need the host's password.
terraform import cloudstack_host.gpu01 gpu/kvm-gpu01
