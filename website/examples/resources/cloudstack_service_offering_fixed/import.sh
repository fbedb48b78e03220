# By name or by ID.
terraform import cloudstack_service_offering_fixed.desktop gpu.desktop
