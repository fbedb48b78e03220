# By name or by ID.
terraform import cloudstack_service_offering_unconstrained.any_size gpu.custom
