# By path, by name or by ID.
terraform import cloudstack_domain.vision ROOT/research/vision
