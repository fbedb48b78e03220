# By the pair's ID or, if the user has one pair, by the user's ID, username or DOMAIN/USERNAME.
terraform import cloudstack_user_keys.vision ROOT/vision-lead
