# By the template's name or ID, with PROJECT/ in front for one in a project.
terraform import cloudstack_template_permission.cuda ubuntu-cuda-12
