# By name, by INSTANCE/NAME or by ID, with PROJECT/ in front for one in a project.
terraform import cloudstack_instance_snapshot.before_upgrade trainer/before-upgrade
