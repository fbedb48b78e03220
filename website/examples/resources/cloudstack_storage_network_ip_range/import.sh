# By ID or by the first address, with POD/ in front if you like.
terraform import cloudstack_storage_network_ip_range.nfs POD0/172.16.25.10
