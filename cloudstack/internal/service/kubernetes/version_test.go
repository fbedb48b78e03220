package kubernetes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const versionAddress = "cloudstack_kubernetes_version.v"

func listVersions(cloud *acctest.Cloud, filters api.Params) []acctest.Row {
	return cloud.List("listKubernetesSupportedVersions", "kubernetessupportedversion", filters)
}

func TestAccVersion(t *testing.T) {
	cloud := acctest.New(t)
	// The server fetches the ISO, so the test borrows a URL that is known to work there.
	name, url, zone := acctest.Name(), listVersions(cloud, nil)[0].Text("isourl"), cloud.Zone()
	const config = `
		resource "cloudstack_kubernetes_version" "v" {
			name             = %q
			semantic_version = "1.31.90"
			url              = %q
			zone             = %q
			state            = %q
			min_cpu          = 4
			min_memory       = 4096
		}`
	w := cloud.Workdir(config, name, url, zone.Text("name"), "disabled")
	w.Apply()
	id := w.ID(versionAddress)
	cloud.Check(listVersions(cloud, api.Params{"id": id})[0], acctest.Attributes{
		"name": name, "semanticversion": "1.31.90", "state": "Disabled", "zoneid": zone.ID(), "mincpunumber": "4",
		"minmemory": "4096", "isostate": "Ready",
	})
	w.CheckImport(map[string]string{versionAddress: name})

	w.Write(config, name, url, zone.ID(), "Enabled").Apply()
	cloud.Check(listVersions(cloud, api.Params{"id": id})[0], acctest.Attributes{"state": "Enabled"})

	cloud.Do("deleteKubernetesSupportedVersion", api.Params{"id": id})
	assert.Equal(t, acctest.Changes{versionAddress: "create"}, w.Plan())
	w.Destroy("-refresh=false")
}

func TestAccVersionDataSourceForAPlainUser(t *testing.T) {
	admin := acctest.New(t)
	cloud, _ := admin.Tenant()
	w := cloud.Workdir(`
		data "cloudstack_kubernetes_version" "name" { name = "v1.33.1" }
		data "cloudstack_kubernetes_version" "semantic" {
			semantic_version = "1.33.10"
			state            = "Enabled"
			zone             = %q
		}
		data "cloudstack_kubernetes_version" "newest" {
			most_recent = true
			filter {
				name  = "semantic_version"
				value = "^1\\.33\\."
			}
		}`, cloud.Zone().Text("name"))
	w.Must("apply", "-auto-approve")
	w.Check("data.cloudstack_kubernetes_version.name", acctest.Attributes{
		"id": versionID(cloud, "v1.33.1"), "semantic_version": "1.33.1", "min_cpu": "2", "min_memory": "2048",
		"supports_ha": "true", "iso_state": "Ready", "url": "",
	})
	w.Check("data.cloudstack_kubernetes_version.semantic", acctest.Attributes{"name": "v1.33.10"})
	w.Check("data.cloudstack_kubernetes_version.newest", acctest.Attributes{"name": "v1.33.10"})

	output := w.Write(`
		data "cloudstack_kubernetes_version" "none" { name = "v1.33" }
		data "cloudstack_kubernetes_cluster_config" "none" {
			cluster_id = "00000000-0000-4000-8000-000000000000"
		}`).Fails("plan")
	assert.Contains(t, output, "v1.33.10")
	assert.Contains(t, output, "there is no Kubernetes cluster with ID")
	w.Write("")
}

func TestAccVersionWaitsForItsISO(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{JobDuration: 500 * time.Millisecond})
	const broken = "https://images.example.com/gone.iso?signature=secret"
	cloud.Sim.BreakLink(broken, "HTTP Server returned 404 for "+broken)
	output := cloud.Workdir(`
		resource "cloudstack_kubernetes_version" "v" {
			for_each         = { "1.36.0" = %q, "1.37.0" = "https://images.example.com/k.txt?signature=secret" }
			semantic_version = each.key
			url              = sensitive(each.value)
			min_cpu          = 2
			min_memory       = 2048
		}`, broken).ApplyFails()
	assert.Contains(t, output,
		"could not download the ISO in zone Sandbox-simulator: HTTP Server returned 404 for the URL. Check url")
	assert.Contains(t, output, "whose path ends in .iso")
	assert.NotContains(t, output, "signature=secret")

	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "addKubernetesSupportedVersion"})
	w := cloud.Workdir(`
		resource "cloudstack_kubernetes_version" "v" {
			semantic_version = "1.35.0"
			url              = "https://images.example.com/k.iso"
			checksum         = "0123456789abcdef0123456789abcdef"
			min_cpu          = 2
			min_memory       = 2048
		}
		` + clusterConfig("k", "k", "kubernetes_version = cloudstack_kubernetes_version.v.name"))
	w.Apply()
	assert.Len(t, listVersions(cloud, api.Params{"keyword": "v1.35.0"}), 1)
	cloud.Check(serverCluster(cloud, w), acctest.Attributes{"kubernetesversionid": w.ID(versionAddress)})
	foreign := makeCluster(cloud, api.Params{"name": "foreign", "kubernetesversionid": w.ID(versionAddress)})
	assert.Contains(t, w.Fails("destroy", "-auto-approve"),
		"Existing clusters currently using the version. Upgrade or delete those clusters first")
	cloud.Do("deleteKubernetesCluster", api.Params{"id": foreign.ID()})
	w.Destroy()
	assert.Empty(t, listVersions(cloud, api.Params{"keyword": "v1.35.0"}))
}
