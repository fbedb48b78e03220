package simulator

var addressFamily = family{
	commands: []command{
		asyncCommand("associateIpAddress", anyone, associateIPAddress),
		asyncCommand("disassociateIpAddress", anyone, disassociateIPAddress),
		syncCommand("listPublicIpAddresses", anyone, listPublicIPAddresses),
		asyncCommand("createPortableIpRange", rootAdmin, createPortableIPRange),
		jobCommand("deletePortableIpRange", rootAdmin,
			deletePortableIPRange).answersAs("deleteportablepublicipresponse"),
		syncCommand("enableStaticNat", anyone, enableStaticNAT),
		jobCommand("disableStaticNat", anyone, disableStaticNAT),
		asyncCommand("createFirewallRule", anyone, createFirewallRule),
		asyncCommand("deleteFirewallRule", anyone, deleteFirewallRule),
		syncCommand("listFirewallRules", anyone, listFirewallRules),
		asyncCommand("createEgressFirewallRule", anyone, createEgressFirewallRule),
		asyncCommand("deleteEgressFirewallRule", anyone, deleteEgressFirewallRule),
		syncCommand("listEgressFirewallRules", anyone, listEgressFirewallRules),
		asyncCommand("createPortForwardingRule", anyone, createPortForwardingRule),
		jobCommand("updatePortForwardingRule", anyone, updatePortForwardingRule),
		asyncCommand("deletePortForwardingRule", anyone, deletePortForwardingRule),
		syncCommand("listPortForwardingRules", anyone, listPortForwardingRules),
		asyncCommand("createLoadBalancerRule", anyone, createLoadBalancerRule),
		jobCommand("updateLoadBalancerRule", anyone, updateLoadBalancerRule),
		jobCommand("deleteLoadBalancerRule", anyone, deleteLoadBalancerRule),
		syncCommand("listLoadBalancerRules", anyone, listLoadBalancerRules),
		jobCommand("assignToLoadBalancerRule", anyone, assignToLoadBalancerRule),
		jobCommand("removeFromLoadBalancerRule", anyone, removeFromLoadBalancerRule),
		syncCommand("listLoadBalancerRuleInstances", anyone, listLoadBalancerRuleInstances),
		syncCommand("uploadSslCert", anyone, uploadSSLCert),
		syncCommand("deleteSslCert", anyone, deleteSSLCert),
		syncCommand("listSslCerts", anyone, listSSLCerts),
		jobCommand("assignCertToLoadBalancer", anyone, assignCertToLoadBalancer),
		jobCommand("removeCertFromLoadBalancer", anyone, removeCertFromLoadBalancer),
	},
	seed: seedPublicIPs,
	usage: func(s *Server, a *account, total *amounts) {
		total[resourcePublicIP] += int64(len(where(s, func(ip *publicIP) bool { return ip.account == a })))
	},
	cleanUp: func(s *Server, a *account) {
		for _, ip := range where(s, func(ip *publicIP) bool { return ip.account == a }) {
			s.releasePublicIP(ip)
		}
	},
	network: networkHooks{
		implemented: (*Server).provideSourceNAT,
		deleted:     (*Server).releaseNetworkAddresses,
		vpcStarted:  (*Server).provideVPCSourceNAT,
		vpcDeleted: func(s *Server, v *vpc) {
			s.detachPublicIPs(func(ip *publicIP) bool { return ip.vpc == v })
		},
	},
	taggable: []tagKind{
		taggable[*publicIP]("PublicIpAddress"),
		taggableRules("FirewallRule", purposeFirewall),
		taggableRules("PortForwardingRule", purposeForward),
		taggableRules("LoadBalancer", purposeBalancer),
	},
}

// taggableRules declares the rules of one purpose to be a resourcetype.
func taggableRules(resourceType, purpose string) tagKind {
	kind := taggable[*addressRule](resourceType)
	kind.all = func(s *Server) []taggableRow {
		rules := where(s, func(r *addressRule) bool { return r.purpose == purpose })
		return each(rules, func(r *addressRule) taggableRow { return r })
	}
	return kind
}
