resource "cloudstack_network_acl" "storage" {
  name   = "storage"
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_network_acl" "spare" {
  name   = "spare"
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_network_acl_rule" "storage" {
  acl_id = cloudstack_network_acl.storage.id
  rule {
    protocol  = "tcp"
    ports     = ["111", "2049"]
    cidr_list = ["10.20.0.0/16"]
  }
}

resource "cloudstack_network_acl_ruleset" "spare" {
  acl_id = cloudstack_network_acl.spare.id
  rule {
    rule_number = 100
    protocol    = "tcp"
    port        = "22"
    cidr_list   = ["10.20.0.0/16"]
    description = local.note
  }
}
