# By DOMAIN/USERNAME, by username or by ID. DOMAIN is a path, a name or an ID.
terraform import cloudstack_user.pipeline ROOT/vision-pipeline
