# By the provider's ID, NETWORK/NAME or ZONE/NETWORK/NAME.
terraform import cloudstack_network_service_provider_state.vpc west/main/VpcVirtualRouter
