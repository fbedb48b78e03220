package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// What joins a VPC to a private network, and its tiers to each other.
var (
	PrivateGateway = declare(api.Kind{
		Noun: "private gateway", Command: "listPrivateGateways", Key: "privategateway",
		Resource: "cloudstack_private_gateway", Owned: true,
	})
	StaticRoute = declare(api.Kind{
		Noun: "static route", Command: "listStaticRoutes", Key: "staticroute",
		Resource: "cloudstack_static_route", Owned: true,
	})
	InternalLoadBalancer = declare(api.Kind{
		Noun: "internal load balancer", Command: "listLoadBalancers", Key: "loadbalancer",
		Resource: "cloudstack_loadbalancer", Owned: true, Names: byName, DisplayParam: "fordisplay",
	})
)
