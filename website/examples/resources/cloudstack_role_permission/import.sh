# By the role's name or ID.
terraform import cloudstack_role_permission.student Student
