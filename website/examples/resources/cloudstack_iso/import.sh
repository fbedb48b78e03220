# By name or by ID, with PROJECT/ in front for one in a project.
terraform import cloudstack_iso.installer research/ubuntu-24.04-server
