# By ID or public address, with PROJECT/ in front if it is in a project.
terraform import cloudstack_remote_access_vpn.lab 192.168.2.10
