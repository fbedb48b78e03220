# By the instance's name or ID, with PROJECT/ in front for one in a project.
terraform import cloudstack_instance_backup.trainer research/trainer
