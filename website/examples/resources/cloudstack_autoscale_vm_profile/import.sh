# By ID, with PROJECT/ in front inside a project.
terraform import cloudstack_autoscale_vm_profile.model 5d1c0f8e-7b2a-4c63-9e14-0a8f3b6d2c71
