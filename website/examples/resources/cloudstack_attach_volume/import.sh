# By the volume's name or ID, with PROJECT/ in front for one in a project.
terraform import cloudstack_attach_volume.checkpoints research/checkpoints
