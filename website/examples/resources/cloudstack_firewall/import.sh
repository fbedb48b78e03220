# By the public IP or its ID, with PROJECT/ in front inside a project.
terraform import cloudstack_firewall.web 192.168.2.14
