package simulator

import (
	"cmp"
	"slices"
	"strings"
)

// The public ports of a cluster. Each node has an SSH port of its own, counted up from the first.
const kubernetesAPIPort, sshPort, firstNodePort, etcdPort, firstEtcdNodePort = 6443, 22, 2222, 2379, 50000

var errKubernetesNotConfigured = internal("Kubernetes service has not been configured properly to provision " +
	"Kubernetes clusters")

// suitsKubernetes is the first thing that a create checks. The server does not say what is missing.
func (n *network) suitsKubernetes() bool {
	return !n.Removed && (n.offering.guestType == guestShared || n.offering.offers("SourceNat") &&
		(n.vpc != nil || n.offering.egressAllowed))
}

func (s *Server) checkKubernetesNetwork(k *kubernetesCluster) error {
	switch n := k.network; {
	case n == nil:
		return nil
	case n.offering.guestType == guestShared:
		if k.counts[nodeControl] > 1 && k.balancerAddress == "" {
			return invalid("Multi-control nodes, HA Kubernetes cluster with Shared network ID: %s needs an external "+
				"load balancer IP address. externalloadbalanceripaddress parameter can be "+
				"used", n.ID)
		}
		return nil
	case first(s, func(other *kubernetesCluster) bool { return other.network == n }) != nil:
		return invalid("Network ID: %s is already under use by another Kubernetes cluster", n.ID)
	case !n.usableBy(k.account):
		return denied("Unable to use network with id= %s, permission denied", n.ID)
	case n.state == networkAllocated:
		return nil
	case n.vpc == nil:
		return s.checkKubernetesPortsFree(k)
	case n.acl == nil:
		return internal("Command failed due to Internal Server Error")
	case n.acl.builtIn && n.acl.name == aclDefaultDeny:
		return invalid("Network ID: %s can not be used for Kubernetes cluster as it uses default deny ACL", n.ID)
	}
	return nil
}

func (s *Server) checkKubernetesPortsFree(k *kubernetesCluster) error {
	lastNodePort := firstNodePort + k.counts[nodeControl] + k.counts[nodeWorker] - 1
	for _, r := range where(s, func(r *addressRule) bool { return r.ip != nil && r.ip == s.sourceNATOf(k.network) }) {
		ports := valueOr(r.ports, portSpan{1, 65535})
		if r.protocol == "tcp" && r.purpose != purposeBalancer &&
			(ports.start <= kubernetesAPIPort && kubernetesAPIPort <= ports.end || ports.start <= lastNodePort &&
				firstNodePort <= ports.end) {
			return invalid("Network: %s has conflicting %s rules to provision Kubernetes cluster", k.network,
				strings.ToLower(r.purpose))
		}
	}
	return nil
}

// provideKubernetesAddress starts the network, and gives the cluster its source NAT address or, on a tier, a new one.
func (s *Server) provideKubernetesAddress(k *kubernetesCluster) (err error) {
	n := k.network
	if err := s.implementNetwork(n); err != nil || n.vpc == nil {
		k.ip = s.sourceNATOf(n)
		return err
	}
	if k.ip, err = s.allocatePublicIP(k.owner, k.zone, ""); err == nil {
		k.ip.vpc, k.ip.network = n.vpc, n
	}
	return err
}

// hasAddress is false on a shared network, and once somebody has released the cluster's address.
func (k *kubernetesCluster) hasAddress() bool {
	return k.ip != nil && !k.ip.Removed && k.ip.account == k.account && k.ip.vpc == k.network.vpc
}

func (k *kubernetesCluster) targets(types ...string) []guestTarget {
	return each(k.nodesOf(types...), func(vm *instance) guestTarget { return guestTarget{vm, vm.defaultNIC().ip} })
}

func (s *Server) openKubernetesPorts(k *kubernetesCluster) (err error) {
	if !k.hasAddress() {
		return nil
	}
	n, controls := k.network, k.targets(nodeControl)
	if n.vpc == nil {
		err = s.addFirewallRule(k.ip, kubernetesAPIPort, kubernetesAPIPort)
	} else {
		err = cmp.Or(s.allowOnTier(n, kubernetesAPIPort), s.allowOnTier(n, sshPort))
	}
	switch {
	case err != nil:
	case n.vpc == nil || n.offering.conserveMode:
		_, err = s.addLoadBalancer(k.ip, n, "api-lb", kubernetesAPIPort, controls)
	default:
		err = s.addPortForward(k.ip, n, kubernetesAPIPort, kubernetesAPIPort, controls[0])
	}
	if err != nil {
		return err
	}
	return cmp.Or(s.openNodePorts(k), s.openEtcdPorts(k))
}

// allowOnTier puts a rule for everyone at the top of the tier's list, even if the list has an equal one.
func (s *Server) allowOnTier(n *network, port int) error {
	switch {
	case n.acl == nil || n.acl.builtIn && n.acl.name == aclDefaultDeny:
		return invalid("Default ACL cannot be modified")
	case !n.acl.builtIn:
		s.moveACLRule(s.addACLRule(n.acl, &aclRule{protocol: "TCP", startPort: &port}), 1)
	}
	return nil
}

// openNodePorts forwards an SSH port to each node, control nodes first.
func (s *Server) openNodePorts(k *kubernetesCluster) error {
	targets := k.targets(nodeControl, nodeWorker)
	if k.network.vpc == nil {
		if err := s.addFirewallRule(k.ip, firstNodePort, firstNodePort+len(targets)-1); err != nil {
			return err
		}
	}
	for i, target := range targets {
		if err := s.addPortForward(k.ip, k.network, firstNodePort+i, sshPort, target); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) openEtcdPorts(k *kubernetesCluster) (err error) {
	for i, target := range k.targets(nodeEtcd) {
		if k.network.vpc == nil {
			err = s.addFirewallRule(k.ip, firstEtcdNodePort+i, firstEtcdNodePort+i)
		} else {
			err = s.allowOnTier(k.network, etcdPort)
		}
		if err == nil {
			err = s.addPortForward(k.ip, k.network, firstEtcdNodePort+i, sshPort, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reopenNodePorts follows a change of size. It takes every forward in the nodes' range with it, whoever made that.
func (s *Server) reopenNodePorts(k *kubernetesCluster) error {
	if !k.hasAddress() {
		return nil
	}
	s.closeNodeFirewall(k)
	last := firstNodePort + len(k.nodesOf(nodeControl, nodeWorker)) - 1
	for _, r := range s.rulesOn(k.ip) {
		if r.purpose == purposeForward && firstNodePort <= r.ports.start && r.ports.start <= last {
			s.removeAddressRule(r)
		}
	}
	return s.openNodePorts(k)
}

// closeNodeFirewall removes the first firewall rule that looks like one for SSH, which may be the user's own.
func (s *Server) closeNodeFirewall(k *kubernetesCluster) {
	rules := s.rulesOn(k.ip)
	for _, r := range rules {
		if r.purpose != purposeFirewall || r.protocol != "tcp" || r.ports == nil {
			continue
		}
		if r.ports.start == firstNodePort || slices.ContainsFunc(rules, func(forward *addressRule) bool {
			return forward.purpose == purposeForward && *forward.ports == *r.ports && forward.private.start == sshPort
		}) {
			s.removeAddressRule(r)
			return
		}
	}
}

// closeKubernetesPorts cleans a network that outlives the cluster. On a tier it knows its own rules only by their
// looks.
func (s *Server) closeKubernetesPorts(k *kubernetesCluster) {
	if !k.hasAddress() {
		return
	}
	if k.network.vpc == nil {
		for _, r := range s.rulesOn(k.ip) {
			if r.purpose != purposeForward && r.ports != nil &&
				*r.ports == (portSpan{kubernetesAPIPort, kubernetesAPIPort}) {
				s.removeAddressRule(r)
			}
		}
		s.closeNodeFirewall(k)
		return
	}
	for _, r := range s.aclRules(k.network.acl) {
		port := valueOr(r.startPort, 0)
		if r.protocol == "TCP" && r.action == "Allow" && port == valueOr(r.endPort, 0) &&
			(port == sshPort || port == kubernetesAPIPort) {
			erase(s, r)
		}
	}
	s.releasePublicIP(k.ip)
}
