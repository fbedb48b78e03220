# By ID, with or without PROJECT/ in front. The instance's nic attribute lists the IDs.
terraform import cloudstack_nic.storage 6f1c2a90-3b7e-4d55-9c08-2e4a7b1d9f36
