# By DOMAIN/NAME, by name or by ID. DOMAIN is a path, a name or an ID.
terraform import cloudstack_account.vision ROOT/research/vision
