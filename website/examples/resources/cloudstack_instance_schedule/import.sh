# As INSTANCE/ID or INSTANCE/ACTION, with PROJECT/ in front for an instance in a project.
terraform import cloudstack_instance_schedule.night trainer/stop
