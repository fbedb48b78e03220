# By ID, name or ZONE/NAME.
terraform import cloudstack_pod.rack2 Sandbox-simulator/rack2
