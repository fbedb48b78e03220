package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Rules for traffic, and the lists that hold them.
var (
	ACLList = declare(api.Kind{
		Noun: "ACL list", Command: "listNetworkACLLists", Key: "networkacllist",
		Resource: "cloudstack_network_acl", Owned: true, Parent: &VPC, ParentParam: "vpcid", Names: byName,
		DisplayParam: "fordisplay",
	})
	ACLRule = declare(api.Kind{
		Noun: "ACL rule", Command: "listNetworkACLs", Key: "networkacl",
		Owned: true,
	})
	FirewallRule = declare(api.Kind{
		Noun: "firewall rule", Command: "listFirewallRules", Key: "firewallrule",
		Owned:        true,
		DisplayParam: "fordisplay",
	})
	EgressRule = declare(api.Kind{
		Noun: "egress rule", Command: "listEgressFirewallRules", Key: "firewallrule",
		Owned:        true,
		DisplayParam: "fordisplay",
	})
	IPv6FirewallRule = declare(api.Kind{
		Noun: "IPv6 firewall rule", Command: "listIpv6FirewallRules", Key: "firewallrule",
		Owned:        true,
		DisplayParam: "fordisplay",
	})
	PortForward = declare(api.Kind{
		Noun: "port forward", Command: "listPortForwardingRules", Key: "portforwardingrule",
		Owned:        true,
		DisplayParam: "fordisplay",
	})
	Router = declare(api.Kind{
		Noun: "virtual router", Command: "listRouters", Key: "router",
		Owned: true,
	})
	// Command is an API command that the caller's role allows.
	Command = declare(api.Kind{
		Noun: "API command", Command: "listApis", Key: "api",
		NoIDFilter: true,
	})
	SecurityGroup = declare(api.Kind{
		Noun: "security group", Command: "listSecurityGroups", Key: "securitygroup",
		Resource: "cloudstack_security_group", Owned: true,
		Names: api.Names{Fields: []string{"name"}, Param: "securitygroupname"},
	})
)
