# By name or by ID, with PROJECT/ in front for one in a project.
terraform import cloudstack_bucket.sets research/training-sets
