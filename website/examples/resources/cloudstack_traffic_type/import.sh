# By ID, NETWORK/TYPE or ZONE/NETWORK/TYPE.
terraform import cloudstack_traffic_type.guest west/main/Guest
