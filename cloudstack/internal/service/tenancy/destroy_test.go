package tenancy_test

import (
	"fmt"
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
	inAccount := api.Params{"account": "holder", "domainid": home.ID()}
	inProject := api.Params{"projectid": w.ID("cloudstack_project.p")}
	network := func(name string, owner api.Params) acctest.Row {
		return cloud.Make("createNetwork", "network", owner.With(api.Params{
			"name": name, "displaytext": name, "zoneid": zone,
			"networkofferingid": cloud.Named("listNetworkOfferings", "networkoffering", acctest.L2Offering).ID(),
		}))
	}
	network("project-net", inProject)
	disk := cloud.One("listDiskOfferings", "diskoffering", api.Params{"name": "Small"}).ID()
	cloud.Do("createVolume", inProject.With(api.Params{"name": "project-data", "zoneid": zone, "diskofferingid": disk}))
	instance := cloud.Instance(network("account-net", inAccount), inAccount.With(api.Params{"name": "account-vm"}))
	for name, owner := range map[string]api.Params{"account": inAccount, "project": inProject} {
		cloud.Do("registerIso", owner.With(api.Params{
			"name": name + "-iso", "url": "http://192.0.2.1/a.iso", "zoneid": zone, "bootable": "false",
		}))
		cloud.Do("createSSHKeyPair", owner.With(api.Params{"name": name + "-key"}))
		cloud.Do("registerUserData", owner.With(api.Params{"name": name + "-script", "userdata": "IyE="}))
		cloud.Do("createAffinityGroup", owner.With(api.Params{"name": name + "-group", "type": "host affinity"}))
	}
	cloud.Do("createUser", inAccount.With(api.Params{
		"username": "second", "password": "secret", "email": "b@example.com", "firstname": "a", "lastname": "b",
	}))
	_, inside := cloud.Account(acctest.Row{"id": sub}, acctest.PlainUser)
	cloud.Do("createDomain", api.Params{"name": "below", "parentdomainid": sub})
	cloud.Do("createDiskOffering",
		api.Params{"name": "tfacc-theirs", "displaytext": "theirs", "disksize": "1", "domainid": sub})

	output := w.Fails("destroy", "-auto-approve")
	for _, want := range []string{
		`instance "account-vm" (` + instance.ID(), `network "account-net"`, `network "project-net"`,
		`volume "project-data"`, `domain "below"`, `account "` + inside.Text("name"),
		`disk offering "tfacc-theirs"`, `user "second"`, "force_destroy = true",
	} {
		assert.Contains(t, output, want)
	}
	for _, format := range []string{
		`ISO "%s-iso"`, `key pair "%s-key"`, `user data "%s-script"`, `affinity group "%s-group"`,
	} {
		assert.Contains(t, output, fmt.Sprintf(format, "account"))
		assert.Contains(t, output, fmt.Sprintf(format, "project"))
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
