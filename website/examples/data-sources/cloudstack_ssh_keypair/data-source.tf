resource "cloudstack_ssh_keypair" "ci" {
  name = "ci"
}

data "cloudstack_ssh_keypair" "ci" {
  fingerprint = cloudstack_ssh_keypair.ci.fingerprint
}
