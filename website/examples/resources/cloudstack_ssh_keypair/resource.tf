resource "cloudstack_ssh_keypair" "laptop" {
  name       = "laptop"
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFJaYNa/11JBxf/9y/1Qh9QhsY2E1uc3YrIRDawPegOd" # or file("~/.ssh/id_ed25519.pub")
}

# CloudStack generates this one. Its private_key is stored in the state.
resource "cloudstack_ssh_keypair" "ci" {
  name = "ci"
}
