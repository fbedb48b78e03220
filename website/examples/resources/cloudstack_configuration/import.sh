# A global value by its name. Any other by SCOPE/OBJECT/NAME, where SCOPE is zone, cluster, storagepool,
# imagestore, domain or account, and OBJECT is a name or an ID.
terraform import cloudstack_configuration.detach_gpus gpu.detach.on.stop
terraform import cloudstack_configuration.cpu cluster/C0/cpu.overprovisioning.factor
