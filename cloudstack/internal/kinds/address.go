package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Public addresses and load balancers.
var (
	PublicAddress = declare(api.Kind{
		Noun: "public IP address", Command: "listPublicIpAddresses", Key: "publicipaddress",
		Resource: "cloudstack_ipaddress", Owned: true,
		Names:        api.Names{Fields: []string{"ipaddress"}, Param: "ipaddress"},
		DisplayParam: "fordisplay",
	})
	LoadBalancerRule = declare(api.Kind{
		Noun: "load balancer rule", Command: "listLoadBalancerRules", Key: "loadbalancerrule",
		Resource: "cloudstack_loadbalancer_rule", Owned: true, Names: byName,
		DisplayParam: "fordisplay",
	})
	// The id of this list names the rule, so its rows cannot be read one by one.
	LoadBalancerMember = declare(api.Kind{
		Noun: "load balancer member", Command: "listLoadBalancerRuleInstances", Key: "loadbalancerruleinstance",
	})
	Certificate = declare(api.Kind{
		Noun: "certificate", Command: "listSslCerts", Key: "sslcert",
		Resource: "cloudstack_ssl_certificate", NoIDFilter: true, Names: api.Names{Fields: []string{"name"}},
	})
	// Each of these two lists has one row for a rule, which holds the rule's policies.
	StickinessPolicies = declare(api.Kind{
		Noun: "stickiness policy", Command: "listLBStickinessPolicies", Key: "stickinesspolicies",
	})
	HealthCheckPolicies = declare(api.Kind{
		Noun: "health check", Command: "listLBHealthCheckPolicies", Key: "healthcheckpolicies",
	})
)
