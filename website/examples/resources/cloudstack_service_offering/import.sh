# By name or by ID.
terraform import cloudstack_service_offering.inference gpu.inference
