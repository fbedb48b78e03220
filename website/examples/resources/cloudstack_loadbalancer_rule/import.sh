# By name or by ID, with PROJECT/ in front inside a project.
terraform import cloudstack_loadbalancer_rule.inference inference
