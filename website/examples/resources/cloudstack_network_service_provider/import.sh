# By ID, NETWORK/NAME or ZONE/NETWORK/NAME.
terraform import cloudstack_network_service_provider.router west/main/VirtualRouter
