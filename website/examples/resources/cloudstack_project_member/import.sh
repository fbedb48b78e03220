# PROJECT/account/ACCOUNT or PROJECT/user/USER, with names or IDs.
terraform import cloudstack_project_member.vision training/account/vision
