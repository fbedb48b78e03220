# By name or by ID, with PROJECT/ in front for a cluster in a project.
terraform import cloudstack_kubernetes_cluster.inference inference
