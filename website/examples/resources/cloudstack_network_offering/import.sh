# By ID or name.
terraform import cloudstack_network_offering.fast fast
