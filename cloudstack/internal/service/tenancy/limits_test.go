package tenancy_test

import (
	"fmt"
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
	owner := api.Params{"account": account.Text("name"), "domainid": domain.ID()}
	limits := func() map[string]string {
		found := map[string]string{}
		for _, row := range cloud.List("listResourceLimits", "resourcelimit", owner) {
			found[row.Text("resourcetypename")] = row.Text("max")
		}
		return found
	}
	// A leftover with an unlisted tag hides the untagged limit from a list by type.
	cloud.Do("updateResourceLimit", owner.With(api.Params{"resourcetype": "8", "max": "1", "tag": "tfacc-unlisted"}))
	cloud.Do("updateResourceLimit", owner.With(api.Params{"resourcetype": "16", "max": "0"}))
	before := limits()
	sub := cloud.Make("createDomain", "domain", api.Params{"name": "sub", "parentdomainid": domain.ID()})
	w := cloud.Workdir(`
locals {
  types = ["instance", "ip", "volume", "snapshot", "template", "project", "network", "vpc", "cpu", "memory",
  "primarystorage", "secondarystorage", "backup", "backup_storage", "bucket", "object_storage", "GPU"]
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
	rows := cloud.List("listResourceLimits", "resourcelimit", owner)
	assert.Len(t, rows, 17)
	for _, row := range rows {
		assert.Equal(t, row.Text("resourcetype"), row.Text("max"), row.Text("resourcetypename"))
	}

	owner["account"] = acctest.Name()
	cloud.Do("updateAccount", api.Params{"id": account.ID(), "newname": owner["account"]})
	w.NoChanges() // Replacing the limits of a renamed account would lift them.
	cloud.Do("updateResourceLimit", api.Params{"domainid": domain.ID(), "resourcetype": "16", "max": "4"})
	assert.Contains(t, w.Must("destroy", "-auto-approve"),
		"stays at 2, because the previous one, 20, is now above a wider limit")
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
	tenant, project := cloud.Tenant()
	cloud.Do("updateConfiguration", api.Params{"name": "resource.limit.host.tags", "value": "a100, l4/24g"})
	account := tenant.One("listAccounts", "account", nil)
	cloud.Check(account, attributes{"taggedresources.#": "8", "taggedresources.0.tag": "a100"})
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
}
data "cloudstack_account" "a" { id = %q }
data "cloudstack_domain" "d" { id = %q }`, project.Text("name"), account.ID(), project.Text("domainid"))
	w.Apply()
	w.Check("data.cloudstack_limits.gpu", attributes{
		"limits.#": "3", "limits.0.tag": "", "limits.0.max": "20", "limits.1.tag": "a100", "limits.2.tag": "l4/24g",
		"limits.2.max": "2",
	})
	w.CheckImport(map[string]string{"cloudstack_limits.tagged": "16-project-" + project.ID() + "/l4/24g"})

	cloud.Do("updateConfiguration", api.Params{"name": "resource.limit.host.tags", "value": "a100"})
	assert.Equal(t, acctest.Changes{"cloudstack_limits.tagged": "create"}, w.Plan(),
		"a limit that is no longer enforced")
}

func TestAccLimitIsNotLiftedWhileItIsConfigured(t *testing.T) {
	cloud := acctest.New(t)
	_, project := cloud.Tenant()
	inProject := api.Params{"projectid": project.ID()}
	const config = `
resource "cloudstack_limits" %q {
  type    = "instance"
  project = %q
  max     = 2
  lifecycle { create_before_destroy = %t }
}`
	w := cloud.Workdir(config, "a", project.ID(), false)
	w.Must("apply", "-auto-approve")
	apply := func(arguments ...string) (written []string) {
		if cloud.Sim != nil {
			cloud.Sim.ResetRequests()
		}
		assert.Contains(t, w.Must(append([]string{"apply", "-auto-approve"}, arguments...)...), "1 destroyed")
		assert.Equal(t, "2", limitOf(cloud, "0", inProject))
		if cloud.Sim != nil {
			for _, request := range cloud.Sim.Requests() {
				written = append(written, request.Params["max"]...)
			}
		}
		return written
	}
	assert.NotContains(t, apply("-replace=cloudstack_limits.a"), "20")
	w.Check("cloudstack_limits.a", attributes{"previous_max": "20"})

	w.Must("taint", "cloudstack_limits.a")
	assert.NotContains(t, apply(), "20")

	renamed := fmt.Sprintf(config, "renamed", project.Text("name"), true)
	assert.Contains(t, w.Write(renamed).Fails("apply", "-auto-approve", "-parallelism=1"), "Add a moved block")
	imported := fmt.Sprintf("\nimport {\nto = cloudstack_limits.renamed\nid = %q\n}", w.ID("cloudstack_limits.a"))
	assert.Contains(t, w.Write(renamed+imported).Fails("plan"), "forget the old resource")
	w.Write(renamed+"\nmoved {\nfrom = cloudstack_limits.a\nto = cloudstack_limits.renamed\n}").
		Must("apply", "-auto-approve")
	w.Check("cloudstack_limits.renamed", attributes{"previous_max": "20"})
	assert.NotContains(t, apply("-replace=cloudstack_limits.renamed"), "20")
}

func TestAccLargestLimit(t *testing.T) {
	const largest = "9223372036854775807"
	cloud := acctest.New(t)
	_, project := cloud.Tenant()
	inProject := api.Params{"projectid": project.ID()}
	cloud.Do("updateResourceLimit", inProject.With(api.Params{"resourcetype": "7", "max": largest}))
	const config = `
resource "cloudstack_limits" "l" {
  for_each = { instance = %s, vpc = 1 }
  type     = each.key
  max      = each.value
  project  = %q
}
data "cloudstack_limits" "l" { project = %[2]q }`
	w := cloud.Workdir(config, largest, project.ID())
	w.Apply()
	stored := func() attributes { // A row's numbers are floats, but these fields are text.
		row := cloud.One("listProjects", "project", byID(project.ID()))
		// A project's vpclimit repeats its limit on networks. It has no VPC, so all that it may have are available.
		return attributes{"instance": row.Text("vmlimit"), "vpc": row.Text("vpcavailable")}
	}
	assert.Equal(t, attributes{"instance": largest, "vpc": "1"}, stored())
	assert.Contains(t, w.Write(config, "null", project.ID()).Fails("plan"), "max is missing")
	w.Write(config, largest, project.ID()).Destroy()
	assert.Equal(t, attributes{"instance": "20", "vpc": largest}, stored())
}
