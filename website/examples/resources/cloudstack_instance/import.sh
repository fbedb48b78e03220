# By ID or host name, with PROJECT/ in front if it is in a project.
terraform import cloudstack_instance.trainer trainer
terraform import cloudstack_instance.trainer research/trainer
