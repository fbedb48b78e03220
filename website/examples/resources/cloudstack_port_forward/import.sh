# By the public IP or its ID, with PROJECT/ in front inside a project.
terraform import cloudstack_port_forward.ssh 192.168.2.14
