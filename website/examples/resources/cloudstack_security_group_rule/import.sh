# By the group's name or ID, with PROJECT/ in front inside a project.
terraform import cloudstack_security_group_rule.cluster cluster
