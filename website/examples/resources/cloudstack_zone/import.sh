# By ID or name.
terraform import cloudstack_zone.west west
