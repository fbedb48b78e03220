# By name or by ID.
terraform import cloudstack_role.researcher Researcher
