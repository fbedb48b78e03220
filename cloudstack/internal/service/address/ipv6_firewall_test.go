package address_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccIPv6Firewall(t *testing.T) {
	admin := acctest.New(t)
	offering := admin.DualStackOffering(acctest.Name())
	cloud, project := admin.Tenant()
	network := cloud.Network(api.Params{"projectid": project.ID(), "networkofferingid": offering.ID()}).ID()
	const address = "cloudstack_ipv6_firewall.f"
	config := func(networkID string, blocks ...string) string {
		return fmt.Sprintf("resource \"cloudstack_ipv6_firewall\" \"f\" {\nnetwork_id = %q\nrule {\n%s\n}\n}",
			networkID, strings.Join(blocks, "\n}\nrule {\n"))
	}
	onServer := func() (described []string) {
		filters := api.Params{"networkid": network, "projectid": project.ID()}
		for _, r := range cloud.List("listIpv6FirewallRules", "firewallrule", filters) {
			described = append(described, fmt.Sprint(r.Text("traffictype"), " ", r.Text("protocol"),
				r.Text("startport"),
				" ", r.Text("cidrlist"), " ", r.Text("destcidrlist")))
		}
		return described
	}
	tcp := func(ports string) string {
		return "protocol = \"TCP\"\ncidr_list = [\"2001:DB8:0:0::/48\"]\nports = " + ports
	}
	const ping, out = "protocol = \"icmp\"\ncidr_list = [\"::/0\"]", "protocol = \"all\"\ntraffic_type = \"Egress\""

	w := cloud.Workdir("").Write(config(network, tcp(`["22", "443"]`), ping, out))
	w.Apply()
	assert.ElementsMatch(t, []string{
		"Ingress tcp22 2001:db8::/48 ::/0", "Ingress tcp443 2001:db8::/48 ::/0", "Ingress icmp ::/0 ::/0",
		"Egress all ::/0 ::/0",
	}, onServer())
	w.CheckImport(map[string]string{address: project.Text("name") + "/" + network})
	w.Write(config(network, tcp(`["443"]`), tcp(`["443"]`)+"\ntraffic_type = \"egress\"")).Apply()
	assert.ElementsMatch(t,
		[]string{"Ingress tcp443 2001:db8::/48 ::/0", "Egress tcp443 2001:db8::/48 ::/0"}, onServer())

	output := w.Write(config(network, tcp(`["0-80"]`), `protocol = "icmp"`,
		"protocol = \"all\"\ncidr_list = [\"::/0\"]")).Fails("validate")
	for _, problem := range []string{"Start at 1", "cidr_list is missing", "works only for egress"} {
		assert.Contains(t, output, problem)
	}
	plain := cloud.Network(api.Params{"projectid": project.ID()}).ID()
	assert.Contains(t, w.Write(config(plain, ping)).ApplyFails(), "is not an isolated network with IPv6")
	assert.Empty(t, onServer())
}
