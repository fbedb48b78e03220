# By ID or name.
terraform import cloudstack_vpc_offering.redundant redundant
