# By the network's name or ID, with PROJECT/ in front inside a project.
terraform import cloudstack_ipv6_firewall.web web
