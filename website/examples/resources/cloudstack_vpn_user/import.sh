# By ID or user name, with PROJECT/ in front if it is in a project.
terraform import cloudstack_vpn_user.laptop laptop
