# By name or by ID, with PROJECT/ in front inside a project.
terraform import cloudstack_autoscale_vm_group.inference inference
