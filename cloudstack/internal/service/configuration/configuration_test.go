package configuration_test

import (
	"fmt"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const (
	detach   = "gpu.detach.on.stop"
	hostname = "account.allow.expose.host.hostname"
	sender   = "alert.email.sender"
	cpu      = "cpu.overprovisioning.factor"
)

func valueOf(t *testing.T, cloud *acctest.Cloud, name string, scope api.Params) string {
	for _, row := range cloud.List("listConfigurations", "configuration", scope.With(api.Params{"name": name})) {
		if row.Text("name") == name {
			return row.Text("value")
		}
	}
	t.Fatalf("there is no setting %s", name)
	return ""
}

func setting(label, name, value, more string) string {
	return fmt.Sprintf("resource \"cloudstack_configuration\" %q {\nname = %q\nvalue = %q\n%s\n}\n",
		label, name, value, more)
}

// The values are those of the test's own domain, account and cluster, and the sender of alerts, which needs a restart.
func TestAccSettingsLife(t *testing.T) {
	cloud := acctest.New(t).NeedGPUs()
	domain := cloud.Domain()
	_, account := cloud.Account(domain, acctest.PlainUser)
	pod := cloud.List("listPods", "pod", api.Params{"zoneid": cloud.Zone().ID()})[0]
	clusterName := acctest.Name()
	cloud.Do("addCluster", api.Params{
		"clustername": clusterName, "clustertype": "CloudManaged", "allocationstate": "Disabled", "podid": pod.ID(),
		"zoneid":     pod.Text("zoneid"),
		"hypervisor": cloud.List("listClusters", "cluster", nil)[0].Text("hypervisortype"),
	})
	cluster := cloud.Named("listClusters", "cluster", clusterName)
	cloud.Later("deleteCluster", api.Params{"id": cluster.ID()})
	inDomain, inAccount := api.Params{"domainid": domain.ID()}, api.Params{"accountid": account.ID()}
	inCluster := api.Params{"clusterid": cluster.ID()}
	cloud.Do("updateConfiguration", inCluster.With(api.Params{"name": cpu, "value": "7"}))
	before := [3]string{
		valueOf(t, cloud, sender, nil), valueOf(t, cloud, detach, nil), valueOf(t, cloud, hostname, nil),
	}

	config := func(factor, address string) string {
		return setting("global", sender, address, "") +
			setting("domain", detach, "true", fmt.Sprintf("domain_id = %q", domain.ID())) +
			setting("account", hostname, "true", fmt.Sprintf("account_id = %q", account.ID())) +
			setting("cluster", cpu, factor, fmt.Sprintf("cluster_id = %q", cluster.ID()))
	}
	w := cloud.Workdir(config("4", " alerts@example.com\n") + `
data "cloudstack_configuration" "cpu" {
  name       = cloudstack_configuration.cluster.name
  cluster_id = cloudstack_configuration.cluster.cluster_id
}`)
	assert.Contains(t, w.Apply(), "a change of alert.email.sender takes effect only after")
	w.Check("data.cloudstack_configuration.cpu",
		acctest.Attributes{"value": "4.0", "type": "Decimal", "scope": "cluster", "default_value": "1.0"})
	assert.Equal(t, "alerts@example.com", valueOf(t, cloud, sender, nil))
	assert.Equal(t, "true", valueOf(t, cloud, hostname, inAccount))

	cloud.Do("updateConfiguration", inDomain.With(api.Params{"name": detach, "value": "false"}))
	w.Write(config("2.50", "")).Apply()
	assert.Equal(t, "true", valueOf(t, cloud, detach, inDomain))
	assert.Equal(t, "2.5", valueOf(t, cloud, cpu, inCluster))
	assert.Empty(t, valueOf(t, cloud, sender, nil))
	w.CheckImport(map[string]string{
		"cloudstack_configuration.global":  sender,
		"cloudstack_configuration.cluster": "cluster/" + clusterName + "/" + cpu,
		"cloudstack_configuration.domain":  w.ID("cloudstack_configuration.domain"),
		"cloudstack_configuration.account": path.Join("account", domain.Text("name"), account.Text("name"), hostname),
	})

	w.Destroy()
	assert.Equal(t, "7.0", valueOf(t, cloud, cpu, inCluster))
	after := [3]string{
		valueOf(t, cloud, sender, nil), valueOf(t, cloud, detach, inDomain), valueOf(t, cloud, hostname, inAccount),
	}
	assert.Equal(t, before, after)
}

func TestAccSecureAndInheritedSettings(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	const nfs, suffix = "secstorage.nfs.version", "guest.domain.suffix"
	zone, store := cloud.Zone().ID(), cloud.One("listImageStores", "imagestore", nil).ID()
	pool := cloud.Named("listStoragePools", "storagepool", "PS0").ID()
	cloud.Do("updateConfiguration", api.Params{"name": nfs, "value": "3"})
	config := setting("store", nfs, "4.1", fmt.Sprintf("image_store_uuid = %q", store)) +
		setting("pool", "storage.overprovisioning.factor", "3", fmt.Sprintf("store_id = %q", pool)) +
		setting("zone", suffix, "gpu.internal", fmt.Sprintf("zone_id = %q", zone)) +
		setting("limit", "max.account.gpus", "8", "lifecycle { create_before_destroy = true }") + `
resource "cloudstack_configuration" "smtp" {
  name = "alert.smtp.password"
  %s
}`
	w := cloud.Workdir(config, `secure_value = "first-secret"`)
	assert.NotContains(t, w.Apply(), "first-secret")

	cloud.Sim.ResetRequests()
	w.Write(config, "secure_value_wo = \"second-secret\"\nsecure_value_wo_version = 1")
	w.Must("apply", "-auto-approve", "-replace=cloudstack_configuration.limit")
	w.NoChanges()
	var sent []string
	for _, request := range cloud.Sim.Requests() {
		if request.Command == "updateConfiguration" {
			sent = append(sent, request.Params.Get("value"))
		}
	}
	assert.ElementsMatch(t, []string{"second-secret", "8"}, sent)
	assert.NotContains(t, w.StateText(), "-secret")

	w.Destroy()
	assert.Empty(t, valueOf(t, cloud, "alert.smtp.password", nil))
	assert.Equal(t, "3", valueOf(t, cloud, nfs, nil))
	// The zone follows the global value again, and has not been given a copy of it.
	cloud.Do("updateConfiguration", api.Params{"name": suffix, "value": "later.internal"})
	assert.Equal(t, "later.internal", valueOf(t, cloud, suffix, api.Params{"zoneid": zone}))
	assert.Equal(t, "3", valueOf(t, cloud, nfs, api.Params{"imagestoreuuid": store}))
}

func TestAccBadSettingsAreRefusedInThePlan(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	zone := fmt.Sprintf("zone_id = %q", cloud.Zone().ID())
	output := cloud.Workdir(setting("part", "gpu.detach.on", "true", "") + setting("type", detach, "yes", "") +
		setting("scope", cpu, "2", zone) + setting("secure", "alert.smtp.password", "top-secret", "") +
		setting("two", cpu, "2", zone+fmt.Sprintf("\ndomain_id = %q", cloud.Domain().ID())) +
		`resource "cloudstack_configuration" "none" { name = "alert.email.sender" }`).Fails("plan")
	for _, refusal := range []string{
		`The nearest are "gpu.detach.on.stop"`, "takes true or false", "for a single zone",
		"Rename the argument to secure_value", "zone_id and domain_id are set", "value is needed",
	} {
		assert.Contains(t, output, refusal)
	}
	assert.NotContains(t, output, "top-secret")
}

func TestAccARenamedSettingNeedsAMovedBlock(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(setting("old", detach, "true", ""))
	w.Apply()
	renamed := setting("new", detach, "true", "")
	assert.Contains(t, w.Write(renamed).Fails("plan", "-parallelism=1"), "Add a moved block")

	w.Write(renamed + "moved {\nfrom = cloudstack_configuration.old\nto = cloudstack_configuration.new\n}").Apply()
	assert.Equal(t, "true", valueOf(t, cloud, detach, nil))
	w.Destroy()
	assert.Equal(t, "false", valueOf(t, cloud, detach, nil))
}
