# By name or by ID.
terraform import cloudstack_counter.cpu "Inference CPU"
