package network

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccDualStackNetwork(t *testing.T) {
	cloud := acctest.New(t)
	name, zone, offering := acctest.Name(), cloud.Zone().ID(), cloud.DualStackOffering(acctest.Name())
	const config = `
resource "cloudstack_network" "n" {
  for_each         = { a = %[3]q, b = %[4]q }
  name             = "%[1]s-${each.key}"
  zone             = %[2]q
  network_offering = each.value
}
resource "terraform_data" "subnet" {
  for_each = cloudstack_network.n
  input    = each.value.ip6cidr
}`
	const a, b = `cloudstack_network.n["a"]`, `cloudstack_network.n["b"]`
	w := cloud.Workdir(config, name, zone, offering.Text("name"), acctest.IsolatedOffering)
	checkSubnet := func(key, id string, dual bool) {
		t.Helper()
		row := serverNetwork(cloud, id)
		assert.Equal(t, dual, strings.HasSuffix(row.Text("ip6cidr"), "::/64"))
		w.Check(`cloudstack_network.n["`+key+`"]`,
			attributes{"id": id, "ip6cidr": row.Text("ip6cidr"), "ip6gateway": row.Text("ip6gateway")})
	}
	// What depends on the subnet has it after one apply, so the next plan is empty.
	w.Apply()
	first, second := w.ID(a), w.ID(b)
	checkSubnet("a", first, true)
	checkSubnet("b", second, false)
	w.Write(config, name, zone, acctest.IsolatedOffering, offering.Text("name")).Apply()
	checkSubnet("a", first, false)
	checkSubnet("b", second, true)

	imported := cloud.Workdir("import {\nto = cloudstack_network.n\nid = %q\n}", second)
	assert.Empty(t, imported.Plan("-generate-config-out=generated.tf"))

	// Generated configuration spells out the subnet, which a change of offering by hand takes away.
	imported.Must("apply", "-auto-approve")
	plain := cloud.Named("listNetworkOfferings", "networkoffering", acctest.IsolatedOffering)
	cloud.Do("updateNetwork", api.Params{"id": second, "networkofferingid": plain.ID()})
	output := imported.ApplyFails()
	assert.Contains(t, output, "0 to add, 1 to change, 0 to destroy")
	assert.Contains(t, output, "Error: ip6cidr and ip6gateway cannot be chosen")
	imported.Write("").Destroy()

	// An offering that cannot be found any more does not stand in the way of a destroy.
	cloud.Do("updateNetworkOffering", api.Params{"id": offering.ID(), "name": acctest.Name()})
	w.Destroy()
}
