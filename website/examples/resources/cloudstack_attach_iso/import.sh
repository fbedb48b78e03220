# As INSTANCE/ISO, by names or IDs, with PROJECT/ in front for an instance in a project.
terraform import cloudstack_attach_iso.drivers trainer/gpu-drivers
