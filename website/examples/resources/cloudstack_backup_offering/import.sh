# By name, by ZONE/NAME or by ID.
terraform import cloudstack_backup_offering.gold gold
