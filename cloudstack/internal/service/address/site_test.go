package address_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const isolatedOffering = acctest.IsolatedOffering

// A site is a network 10.77.0.0/24 with its source NAT address and two stopped instances, at .10 and .11.
type site struct {
	*acctest.Cloud
	t *testing.T
	// scope is the project, if any.
	scope              api.Params
	network, vpc, a, b string
}

func newSite(t *testing.T, cloud *acctest.Cloud, scope api.Params) *site {
	t.Helper()
	s := &site{Cloud: cloud, t: t, scope: scope}
	s.network = s.addNetwork(isolatedOffering, nil)
	s.addAddress()
	s.a, s.b = s.addInstance(api.Params{"ipaddress": "10.77.0.10"}),
		s.addInstance(api.Params{"ipaddress": "10.77.0.11"})
	return s
}

func (s *site) addNetwork(offering string, more api.Params) string {
	s.t.Helper()
	id := s.Named("listNetworkOfferings", "networkoffering", offering).ID()
	return s.Network(s.scope.With(api.Params{"gateway": "10.77.0.1", "networkofferingid": id}).With(more)).ID()
}

func (s *site) addInstance(more api.Params) string {
	s.t.Helper()
	return s.Instance(acctest.Row{"id": s.network}, s.scope.With(more)).ID()
}

func (s *site) addAddress() string {
	s.t.Helper()
	return s.Make("associateIpAddress", "ipaddress", api.Params{"networkid": s.network}).ID()
}

// config puts the site's IDs in place of NETWORK, VPC, VM_A and VM_B.
func (s *site) config(format string, args ...any) string {
	quoted := func(id string) string { return `"` + id + `"` }
	return strings.NewReplacer("NETWORK", quoted(s.network), "VPC", quoted(s.vpc), "VM_A", quoted(s.a), "VM_B",
		quoted(s.b)).
		Replace(fmt.Sprintf(format, args...))
}

func (s *site) address(id string) acctest.Row {
	s.t.Helper()
	return s.One("listPublicIpAddresses", "publicipaddress", s.scope.With(api.Params{"id": id}))
}

// ids maps the text that the fields of each row make to the row's ID.
func (s *site) ids(command, key string, filter api.Params, fields ...string) map[string]string {
	s.t.Helper()
	found := map[string]string{}
	for _, row := range s.List(command, key, s.scope.With(filter)) {
		var words []string
		for _, field := range fields {
			words = append(words, strings.Fields(row.Text(field))...)
		}
		require.NotContains(s.t, found, strings.Join(words, " "), "a rule exists twice")
		found[strings.Join(words, " ")] = row.ID()
	}
	return found
}

var firewallFields = []string{"protocol", "startport", "endport", "icmptype", "icmpcode", "cidrlist", "destcidrlist"}

func (s *site) ingress(addressID string) map[string]string {
	s.t.Helper()
	return s.ids("listFirewallRules", "firewallrule", api.Params{"ipaddressid": addressID}, firewallFields...)
}

func (s *site) egress() map[string]string {
	s.t.Helper()
	return s.ids("listEgressFirewallRules", "firewallrule", api.Params{"networkid": s.network}, firewallFields...)
}

func (s *site) forwards(addressID string) map[string]string {
	s.t.Helper()
	return s.ids("listPortForwardingRules", "portforwardingrule", api.Params{"ipaddressid": addressID},
		"protocol", "publicport", "publicendport", "privateport", "vmguestip")
}

func (s *site) members(ruleID string) map[string]string {
	s.t.Helper()
	return s.ids("listLoadBalancerRuleInstances", "loadbalancerruleinstance", api.Params{"id": ruleID}, "id")
}

func hasKeys(t *testing.T, found map[string]string, want ...string) {
	t.Helper()
	var keys []string
	for key := range found {
		keys = append(keys, key)
	}
	require.ElementsMatch(t, want, keys)
}
