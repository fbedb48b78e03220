# By the ID or name of the list, with PROJECT/ in front if it is in a project.
# The resource takes every rule but those of an existing Kubernetes cluster.
terraform import cloudstack_network_acl_ruleset.workers workers
terraform import cloudstack_network_acl_ruleset.workers research/workers
