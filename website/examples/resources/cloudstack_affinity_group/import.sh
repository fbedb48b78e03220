# By name or by ID, with PROJECT/ in front for one in a project.
terraform import cloudstack_affinity_group.inference research/inference
