package tf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const (
	refusedReplacement = "would destroy the existing object and then fail to create the new one"
	vpcWithList        = `
resource "cloudstack_vpc" "v" {
  name         = %q
  cidr         = "10.1.0.0/16"
  vpc_offering = %q
  zone         = "Sandbox-simulator"
}
resource "cloudstack_network_acl" "l" {
  name   = "list"
  vpc_id = %s
}`
)

func TestAccAMissingNameWarnsAboutACreateAndStopsAReplacement(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	existing := `"` + cloud.VPC(nil).ID() + `"`
	w := cloud.Workdir(vpcWithList, "v", "Default VPC oferring", existing)
	assert.Contains(t, w.Must("plan"), `Warning: An argument names an object that cannot be found`)
	assert.NotContains(t, w.Write(vpcWithList, "v", acctest.VPCOffering, existing).Apply(), "cannot be found")

	cloud.Sim.ResetRequests()
	output := w.Write(vpcWithList, "v", "Default VPC oferring", existing).ApplyFails()
	assert.Contains(t, output, `vpc_offering: found no VPC offering named "Default VPC oferring"`)
	assert.Contains(t, output, refusedReplacement)

	// The CLI plans a tainted resource as a plain creation.
	w.Must("taint", "cloudstack_vpc.v")
	assert.Contains(t, w.ApplyFails(), refusedReplacement)

	// The list would go first, for a VPC that never comes.
	w.Must("state", "rm", "cloudstack_vpc.v")
	output = w.Write(vpcWithList, "other", "Default VPC oferring", "cloudstack_vpc.v.id").ApplyFails()
	assert.Contains(t, output, "vpc_id: a new VPC of this plan cannot be created")

	const missing = "0f0f0f0f-0000-4000-8000-000000000000"
	output = w.Write(vpcWithList, "other", acctest.VPCOffering, `"`+missing+`"`).ApplyFails()
	assert.Contains(t, output, "vpc_id: there is no VPC with ID "+missing)
	assert.Empty(t, cloud.Writes())
}

func TestAccAnAmbiguousNameListsOwnersAndZones(t *testing.T) {
	cloud := acctest.New(t)
	name := acctest.Name()
	first := cloud.Network(api.Params{"name": name})
	cloud.Network(api.Params{"name": name})
	w := cloud.Workdir(`resource "cloudstack_network" "n" {}`)
	assert.Regexp(t, first.ID()+` \(account \w+, domain ROOT, zone `+first.Text("zonename"),
		w.Fails("import", "cloudstack_network.n", name))
}
