# By address or by ID, with PROJECT/ in front inside a project.
terraform import cloudstack_ipaddress.edge 192.168.2.14
