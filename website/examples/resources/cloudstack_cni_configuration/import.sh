# By name or by ID, with PROJECT/ in front for one in a project.
terraform import cloudstack_cni_configuration.calico research/calico
