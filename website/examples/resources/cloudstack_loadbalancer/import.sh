# By ID or name, with PROJECT/ in front if it is in a project.
terraform import cloudstack_loadbalancer.models models
