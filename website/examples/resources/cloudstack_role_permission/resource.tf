data "cloudstack_role" "user" {
  name = "User"
}

resource "cloudstack_role" "student" {
  name    = "Student"
  role_id = data.cloudstack_role.user.id
}

# Students may do what users may, but they get no public addresses.
resource "cloudstack_role_permission" "student" {
  role_id = cloudstack_role.student.id

  permission {
    rule       = "listPublicIpAddresses"
    permission = "allow"
  }

  permission {
    rule        = "*IpAddress*"
    permission  = "deny"
    description = "No public addresses"
  }
}
