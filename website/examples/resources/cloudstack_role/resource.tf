data "cloudstack_role" "user" {
  name = "User"
}

# It starts with the rules of the built-in role.
resource "cloudstack_role" "researcher" {
  name        = "Researcher"
  role_id     = data.cloudstack_role.user.id
  description = "A user of the GPU cloud"
}
