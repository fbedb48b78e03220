# By name or by ID, with PROJECT/ in front for one in a project.
terraform import cloudstack_snapshot.system research/trainer-system
