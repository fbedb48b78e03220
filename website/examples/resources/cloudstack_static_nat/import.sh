# By the public IP or its ID, with PROJECT/ in front inside a project.
terraform import cloudstack_static_nat.gateway 192.168.2.14
