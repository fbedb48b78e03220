# By ID or name, with PROJECT/ in front if it is in a project.
terraform import cloudstack_network_acl.workers workers
terraform import cloudstack_network_acl.workers research/workers
