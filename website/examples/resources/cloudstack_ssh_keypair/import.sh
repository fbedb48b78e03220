# By name or by UUID, with PROJECT/ in front for one in a project.
terraform import cloudstack_ssh_keypair.laptop research/laptop
