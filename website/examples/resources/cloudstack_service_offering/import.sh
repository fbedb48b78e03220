# By name or by ID. Inactive and system offerings need their ID.
terraform import cloudstack_service_offering.inference gpu.inference
