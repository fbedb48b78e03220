# By ID, name or ZONE/NAME.
terraform import cloudstack_physical_network.main west/main
