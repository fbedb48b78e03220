# By name or by ID. An inactive offering needs its ID.
terraform import cloudstack_disk_offering.scratch scratch.500
