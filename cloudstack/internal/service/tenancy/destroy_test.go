package tenancy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccDeleteTakesNothingAlongUnlessForced(t *testing.T) {
	cloud := acctest.New(t)
	home := cloud.Domain()
	_, owner := cloud.Account(home, acctest.PlainUser)
	w := cloud.Workdir(`
locals { force = false }
resource "cloudstack_domain" "d" {
  name             = "sub"
  parent_domain_id = %[1]q
  force_destroy    = local.force
}
resource "cloudstack_account" "a" {
  domain_id     = %[1]q
  password      = "secret"
  force_destroy = local.force
  %[2]s
}
resource "cloudstack_project" "p" {
  name          = "p"
  accountid     = %[3]q
  force_destroy = local.force
}`, home.ID(), person("holder"), owner.ID())
	w.Must("apply", "-auto-approve")

	zone, sub := cloud.Zone().ID(), w.ID("cloudstack_domain.d")
	offering := cloud.One("listNetworkOfferings", "networkoffering", api.Params{"name": "DefaultL2NetworkOffering"}).ID()
	network := func(name string, holder api.Params) acctest.Row {
		return cloud.Make("createNetwork", "network", holder.With(api.Params{"name": name, "displaytext": name, "zoneid": zone, "networkofferingid": offering}))
	}
	inAccount, inProject := api.Params{"account": "holder", "domainid": home.ID()}, api.Params{"projectid": w.ID("cloudstack_project.p")}
	network("project-net", inProject)
	disk := cloud.One("listDiskOfferings", "diskoffering", api.Params{"name": "Small"}).ID()
	cloud.Do("createVolume", inProject.With(api.Params{"name": "project-data", "zoneid": zone, "diskofferingid": disk}))
	instance := cloud.Make("deployVirtualMachine", "virtualmachine", inAccount.With(api.Params{
		"name": "account-vm", "zoneid": zone, "startvm": "false", "networkids": network("account-net", inAccount).ID(),
		"serviceofferingid": cloud.One("listServiceOfferings", "serviceoffering", api.Params{"name": "Small Instance"}).ID(),
		"templateid":        cloud.List("listTemplates", "template", api.Params{"templatefilter": "featured"})[0].ID(),
	}))
	_, inside := cloud.Account(acctest.Row{"id": sub}, acctest.PlainUser)
	cloud.Do("createDomain", api.Params{"name": "below", "parentdomainid": sub})
	cloud.Do("createDiskOffering", api.Params{"name": "tfacc-theirs", "displaytext": "theirs", "disksize": "1", "domainid": sub})

	output := w.Fails("destroy", "-auto-approve")
	for _, want := range []string{
		`instance "account-vm" (` + instance.ID(), `network "account-net"`, `network "project-net"`, `volume "project-data"`,
		`domain "below"`, `account "` + inside.Text("name"), `disk offering "tfacc-theirs"`, "force_destroy = true",
	} {
		assert.Contains(t, output, want)
	}
	assert.NotContains(t, output, "ROOT-", "an instance's own volume is not named")
	assert.Len(t, w.State(), 3)
	assert.Len(t, cloud.List("listVirtualMachines", "virtualmachine", inAccount), 1)

	edit(t, w, "force = false", "force = true").Must("apply", "-auto-approve")
	w.Destroy()
	everywhere := api.Params{"domainid": home.ID(), "isrecursive": "true", "listall": "true", "projectid": "-1"}
	assert.Empty(t, cloud.List("listNetworks", "network", everywhere))
	assert.Len(t, cloud.List("listAccounts", "account", api.Params{"domainid": home.ID(), "listall": "true"}), 1)
}
