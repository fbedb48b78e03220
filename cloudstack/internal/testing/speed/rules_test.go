package speed

import (
	"fmt"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// ruleBlocks gives each block a port of its own. The variable moves the first one.
const ruleBlocks = `
variable "first_port" { default = 1000 }
resource %q "many" {
  %s
  dynamic "rule" {
    for_each = concat([var.first_port], range(1001, 1000 + %d))
    content {
      protocol  = "tcp"
      cidr_list = ["203.0.113.0/24"]
      %s
    }
  }
}`

// changedRule are the arguments of a plan that changes one of the blocks.
var changedRule = []string{"-var=first_port=999"}

func firewall(cloud *acctest.Cloud, blocks int) *acctest.Workdir {
	address := cloud.Make("associateIpAddress", "ipaddress", api.Params{"networkid": cloud.Network(nil).ID()})
	parent := fmt.Sprintf("ip_address_id = %q", address.ID())
	return applied(cloud.Workdir(ruleBlocks, "cloudstack_firewall", parent, blocks, "ports = [rule.value]"))
}

func aclRuleset(cloud *acctest.Cloud, blocks int) *acctest.Workdir {
	list := cloud.Make("createNetworkACLList", "networkacllist",
		api.Params{"name": "many", "vpcid": cloud.VPC(nil).ID()})
	parent, port := fmt.Sprintf("acl_id = %q", list.ID()), "port = rule.value\nrule_number = rule.key + 1"
	return applied(cloud.Workdir(ruleBlocks, "cloudstack_network_acl_ruleset", parent, blocks, port))
}

func securityGroup(cloud *acctest.Cloud, blocks int) *acctest.Workdir {
	group := cloud.Make("createSecurityGroup", "securitygroup", api.Params{"name": "many"})
	parent := fmt.Sprintf("security_group_id = %q", group.ID())
	return applied(cloud.Workdir(ruleBlocks, "cloudstack_security_group_rule", parent, blocks, "ports = [rule.value]"))
}
