package sweep

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const stock = `
resource "cloudstack_service_offering_fixed" "%[1]s" {
  name       = "%[1]s-offering"
  cpu_number = 1
  cpu_speed  = 500
  memory     = 512
}
resource "cloudstack_network" "%[1]s" {
  name             = "%[1]s-network"
  cidr             = "10.1.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}
resource "cloudstack_instance" "%[1]s" {
  service_offering  = cloudstack_service_offering_fixed.%[1]s.id
  network_id        = cloudstack_network.%[1]s.id
  template          = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone              = "Sandbox-simulator"
  delete_protection = true
}
resource "cloudstack_ssh_keypair" "%[1]s" { name = "%[1]s-key" }
resource "cloudstack_domain" "%[1]s" { name = "%[1]s-domain" }
`

func TestAccSweepRemovesOnlyWhatTestsMade(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(fmt.Sprintf(stock, "tfacc") + fmt.Sprintf(stock, "not-tfacc"))
	w.Must("apply", "-auto-approve")
	card := cloud.Make("createGpuCard", "gpucard", api.Params{
		"name": acctest.Name(), "vendorid": "1", "vendorname": "v", "deviceid": "2", "devicename": "d",
	})
	cloud.Do("createGpuDevice", api.Params{
		"hostid": cloud.List("listHosts", "host", nil)[0].ID(), "busaddress": "99:00.0", "gpucardid": card.ID(),
		"vgpuprofileid": cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"gpucardid": card.ID()}).ID(),
	})
	listing := func(dryRun bool) string {
		var out strings.Builder
		require.NoError(t, Sweep{cloud.Client, IsTestName, dryRun, &out}.Run(t.Context()))
		return out.String()
	}

	cloud.Sim.ResetRequests()
	assert.Contains(t, listing(true), `network "tfacc-network"`)
	assert.Empty(t, cloud.Writes())

	assert.Contains(t, listing(false), card.ID())
	assert.Empty(t, listing(true))
	assert.Equal(t, acctest.Changes{
		"cloudstack_service_offering_fixed.tfacc": "update", "cloudstack_network.tfacc": "create",
		"cloudstack_instance.tfacc": "create", "cloudstack_ssh_keypair.tfacc": "create",
		"cloudstack_domain.tfacc": "create",
	}, w.Plan())
}
