package tenancy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccLimitsOfEveryTypeAreRestored(t *testing.T) {
	cloud := acctest.New(t).NeedGPUs()
	domain := cloud.Domain()
	_, account := cloud.Account(domain, acctest.PlainUser)
	holder := api.Params{"account": account.Text("name"), "domainid": domain.ID()}
	limits := func() map[string]string {
		found := map[string]string{}
		for _, row := range cloud.List("listResourceLimits", "resourcelimit", holder) {
			found[row.Text("resourcetypename")] = row.Text("max")
		}
		return found
	}
	// A leftover with an unlisted tag hides the untagged limit from a list by type.
	cloud.Do("updateResourceLimit", holder.With(api.Params{"resourcetype": "8", "max": "1", "tag": "tfacc-unlisted"}))
	cloud.Do("updateResourceLimit", holder.With(api.Params{"resourcetype": "16", "max": "0"}))
	before := limits()
	sub := cloud.Make("createDomain", "domain", api.Params{"name": "sub", "parentdomainid": domain.ID()})
	w := cloud.Workdir(`
locals {
  types = ["instance", "ip", "volume", "snapshot", "template", "project", "network", "vpc", "cpu", "memory", "primarystorage",
  "secondarystorage", "backup", "backup_storage", "bucket", "object_storage", "GPU"]
}
resource "cloudstack_limits" "all" {
  count     = length(local.types)
  type      = local.types[count.index]
  max       = count.index
  account   = " ${upper(%q)} "
  domain_id = %q
}
resource "cloudstack_limits" "sub" {
  type      = "gpu"
  max       = 2
  domain_id = %q
}`, account.Text("name"), domain.ID(), sub.ID())
	w.Apply()
	rows := cloud.List("listResourceLimits", "resourcelimit", holder)
	assert.Len(t, rows, 17)
	for _, row := range rows {
		assert.Equal(t, row.Text("resourcetype"), row.Text("max"), row.Text("resourcetypename"))
	}

	holder["account"] = acctest.Name()
	cloud.Do("updateAccount", api.Params{"id": account.ID(), "newname": holder["account"]})
	w.NoChanges() // Replacing the limits of a renamed account would lift them.
	cloud.Do("updateResourceLimit", api.Params{"domainid": domain.ID(), "resourcetype": "16", "max": "4"})
	assert.Contains(t, w.Must("destroy", "-auto-approve"), "stays at 2, because the previous one, 20, is now above a wider limit")
	assert.Equal(t, before, limits())

	output := w.Write(`
resource "cloudstack_limits" "tagged" {
  type      = "gpu"
  max       = 1
  tag       = "tfacc-unlisted"
  domain_id = %[1]q
}
resource "cloudstack_limits" "above_parent" {
  type      = "gpu"
  max       = 5
  domain_id = %[1]q
}`, sub.ID()).ApplyFails()
	assert.Contains(t, output, `the tag "tfacc-unlisted" is not in the global setting resource.limit.host.tags`)
	assert.Contains(t, output, "has maximum allowed resource limit 4")
	assert.Empty(t, w.State())
}

func TestAccTaggedLimit(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	_, project := cloud.Tenant()
	cloud.Do("updateConfiguration", api.Params{"name": "resource.limit.host.tags", "value": "a100, l4/24g"})
	w := cloud.Workdir(`
resource "cloudstack_limits" "tagged" {
  type    = "gpu"
  project = %[1]q
  tag     = "l4/24g"
  max     = 2
}
data "cloudstack_limits" "gpu" {
  type       = "gpu"
  project    = %[1]q
  depends_on = [cloudstack_limits.tagged]
}`, project.Text("name"))
	w.Apply()
	w.Check("data.cloudstack_limits.gpu", attributes{
		"limits.#": "3", "limits.0.tag": "", "limits.0.max": "20", "limits.1.tag": "a100", "limits.2.tag": "l4/24g", "limits.2.max": "2",
	})
	w.CheckImport(map[string]string{"cloudstack_limits.tagged": "16-project-" + project.ID() + "/l4/24g"})

	cloud.Do("updateConfiguration", api.Params{"name": "resource.limit.host.tags", "value": "a100"})
	assert.Equal(t, acctest.Changes{"cloudstack_limits.tagged": "create"}, w.Plan(), "a limit that is no longer enforced")
}
