# By name or by ID.
terraform import cloudstack_service_offering_constrained.training gpu.a100.training
