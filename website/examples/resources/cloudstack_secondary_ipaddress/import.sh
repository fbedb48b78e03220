# By ID, with or without PROJECT/ in front.
terraform import cloudstack_secondary_ipaddress.service 0d8e5b42-71a9-4c3f-b6d0-94f2c8a3e157
