# By name or by ID.
terraform import cloudstack_kubernetes_version.next v1.35.0
