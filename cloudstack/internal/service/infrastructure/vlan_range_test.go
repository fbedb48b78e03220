package infrastructure_test

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// The public range always has an owner, so no other test can get an address from it.
const tenantRanges = `
variable "second" { default = false }

resource "cloudstack_network" "shared" {
  name             = %[1]q
  zone             = %[2]q
  network_offering = "DefaultSharedNetworkOffering"
  vlan             = 3871
  cidr             = "10.87.1.0/24"
  startip          = "10.87.1.10"
  endip            = "10.87.1.19"
}
resource "cloudstack_vlan_ip_range" "more" {
  network_id = cloudstack_network.shared.id
  start_ip   = "10.87.1.100"
  end_ip     = var.second ? "10.87.1.119" : "10.87.1.109"
}
resource "cloudstack_vlan_ip_range" "owned" {
  zone_id    = %[2]q
  vlan       = "VLAN://3872"
  gateway    = "10.87.2.1"
  netmask    = "255.255.255.0"
  start_ip   = "10.87.2.10"
  end_ip     = "10.87.2.12"
  account    = var.second ? null : %[3]q
  domain_id  = var.second ? null : %[4]q
  project_id = var.second ? %[5]q : null
}
`

func TestAccRangesOfTenants(t *testing.T) {
	cloud := acctest.New(t)
	domain := cloud.Domain()
	account := cloud.Make("createAccount", "account", params{
		"username": acctest.Name(), "password": rand.Text(), "email": "ranges@example.com", "firstname": "Acceptance",
		"lastname": "Test", "accounttype": acctest.PlainUser, "domainid": domain.ID(),
	})
	project := cloud.Make("createProject", "project",
		params{"name": acctest.Name(), "account": account.Text("name"), "domainid": domain.ID()})
	w := cloud.Workdir(tenantRanges, acctest.Name(), cloud.Zone().ID(), account.Text("name"), domain.ID(), project.ID())
	stored := func(name string) acctest.Row {
		return cloud.One("listVlanIpRanges", "vlaniprange", params{"id": w.ID("cloudstack_vlan_ip_range." + name)})
	}
	w.Apply()
	cloud.Check(stored("owned"), attributes{"account": account.Text("name"), "vlan": "vlan://3872"})
	cloud.Check(stored("more"), attributes{"forvirtualnetwork": "false", "gateway": "10.87.1.1"})

	assert.Contains(t, w.Apply("-var=second=true"), "0 added, 2 changed, 0 destroyed")
	cloud.Check(stored("owned"), attributes{"projectid": project.ID()})
	cloud.Check(stored("more"), attributes{"endip": "10.87.1.119"})
	w.Destroy()
}
