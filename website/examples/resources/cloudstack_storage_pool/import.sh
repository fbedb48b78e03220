# By ID, name or ZONE/NAME. You do not need the pool's URL.
terraform import cloudstack_storage_pool.scratch Sandbox-simulator/scratch
