# By ID, name or ZONE/NAME.
terraform import cloudstack_secondary_storage.images Sandbox-simulator/images
