# By ID, with PROJECT/ in front if it is in a project.
terraform import cloudstack_static_route.storage 6f3ee798-d417-4e7a-92bc-95ad41cf1244
