package host_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// Nothing orders the pools after the hosts. Each verb takes the arguments that change.
const hardware = `
resource "cloudstack_cluster" "c" {
  hypervisor = "simulator"
  pod_id     = "$pod"
  %s
}
resource "cloudstack_host" "a" {
  cluster_id = cloudstack_cluster.c.id
  url        = "http://sim/c0/h0"
  username   = "root"
  password   = "first-secret"
  %s
}
resource "cloudstack_host" "b" {
  cluster_name        = cloudstack_cluster.c.cluster_name
  pod_id              = "$pod"
  hypervisor          = "Simulator"
  url                 = "http://sim/c0/h1"
  username            = "root"
  password_wo         = "second-secret"
  password_wo_version = 1
  %s
}
resource "cloudstack_storage_pool" "near" {
  cluster_id = cloudstack_cluster.c.id
  url        = "nfs://192.0.2.6/export/$name-near"
  %s
}
resource "cloudstack_storage_pool" "wide" {
  name    = "$name-wide"
  zone_id = cloudstack_cluster.c.zone_id
  url_wo  = "nfs://192.0.2.6/export/$name-wide"
  %s
}
resource "cloudstack_secondary_storage" "s" {
  zone_id = "$zone"
  url     = "nfs://192.0.2.6/export/$name-images"
  %s
}`

const hardwareSources = `
data "cloudstack_cluster" "c" { id = cloudstack_host.a.cluster_id }
data "cloudstack_storage_pool" "near" {
  name    = cloudstack_storage_pool.near.name
  zone_id = "$zone"
}`

func TestAccHardwareLife(t *testing.T) {
	cloud := acctest.New(t).NeedGPUs()
	s := newSite(t, cloud)
	w := cloud.Workdir(s.config(hardware+hardwareSources,
		`cluster_name = "$name"`, `host_tags = ["nvlink", " a100"]`, `allocation_state = "disabled"`,
		"name = \"$name-near\"\ntags = \"ssd, nvme\"", `state = "Disabled"`, ""))
	w.Apply()
	ids := map[string]string{}
	for address, attributes := range w.State() {
		ids[address] = attributes["id"]
	}
	a, b := ids["cloudstack_host.a"], ids["cloudstack_host.b"]
	near, wide := ids["cloudstack_storage_pool.near"], ids["cloudstack_storage_pool.wide"]
	assert.ElementsMatch(t, []string{"a100", "nvlink"}, strings.Split(hostRow(cloud, a).Text("hosttags"), ","))
	cloud.Check(hostRow(cloud, b), acctest.Attributes{
		"resourcestate": "Disabled", "clusterid": ids["cloudstack_cluster.c"],
	})
	cloud.Check(poolRow(cloud, wide),
		acctest.Attributes{"scope": "ZONE", "hypervisor": "Simulator", "state": "Disabled"})
	w.Check("data.cloudstack_cluster.c", acctest.Attributes{
		"name": s.name, "cluster_type": "CloudManaged", "zone_name": s.name, "managed_state": "Managed",
	})
	w.Check("data.cloudstack_storage_pool.near", acctest.Attributes{
		"id": near, "scope": "CLUSTER", "path": "/export/" + s.name + "-near", "cluster_name": s.name,
	})
	state := w.StateText()
	assert.NotContains(t, state, "second-secret")
	cloud.Do("discoverGpuDevices", api.Params{"id": a})
	devices := cloud.List("listGpuDevices", "gpudevice", api.Params{"hostid": a})
	assert.NotEmpty(t, devices)

	w.Write(s.config(hardware, "cluster_name = \"$name-2\"\nallocation_state = \"Disabled\"", `name = "$name-a"`,
		"allocation_state = \"Disabled\"\nmaintenance = true",
		"name = \"$name-near-2\"\ntags = \"\"", `state = "maintenance"`, `name = "$name"`)).Apply()
	for address, attributes := range w.State() {
		assert.Equal(t, ids[address], attributes["id"], "%s was replaced", address)
	}
	cloud.Check(hostRow(cloud, a),
		acctest.Attributes{"name": s.name + "-a", "hosttags": "", "clustername": s.name + "-2"})
	cloud.Check(hostRow(cloud, b), acctest.Attributes{"resourcestate": "Maintenance"})
	cloud.Check(poolRow(cloud, near), acctest.Attributes{"name": s.name + "-near-2", "tags": ""})
	cloud.Check(poolRow(cloud, wide), acctest.Attributes{"state": "Maintenance"})

	cloud.Do("updateHost", api.Params{"id": a, "hosttags": "stray", "allocationstate": "Disable"})
	w.Write(s.config(hardware, `cluster_name = "$name-2"`, `name = "$name-a"`,
		"allocation_state = \"Disabled\"\nmaintenance = false",
		`name = "$name-near-2"`, `state = "Up"`, `name = "$name"`))
	w.Apply()
	cloud.Check(hostRow(cloud, a), acctest.Attributes{"hosttags": "", "resourcestate": "Enabled"})
	cloud.Check(hostRow(cloud, b), acctest.Attributes{"resourcestate": "Disabled"})
	cloud.Check(poolRow(cloud, wide), acctest.Attributes{"state": "Up"})

	w.CheckImport(map[string]string{
		"cloudstack_cluster.c": s.name + "/" + s.name + "-2", "cloudstack_host.a": s.name + "-2/" + s.name + "-a",
		"cloudstack_host.b": b, "cloudstack_storage_pool.near": s.name + "/" + s.name + "-near-2",
		"cloudstack_storage_pool.wide": wide, "cloudstack_secondary_storage.s": s.name,
	})

	w.Destroy()
	inZone := api.Params{"zoneid": s.zoneID}
	assert.Empty(t, cloud.List("listClusters", "cluster", inZone))
	assert.Empty(t, cloud.List("listStoragePools", "storagepool", inZone))
	assert.Empty(t, cloud.List("listImageStores", "imagestore", inZone))
	assert.Empty(t, cloud.List("listGpuDevices", "gpudevice", api.Params{"id": devices[0].ID()}))
}

func TestAccDedications(t *testing.T) {
	cloud := acctest.New(t)
	domain := cloud.Domain()
	_, account := cloud.Account(domain, acctest.PlainUser)
	s := newSite(t, cloud)
	const config = `
resource "cloudstack_cluster" "c" {
  cluster_name = "$name"
  hypervisor   = "Simulator"
  pod_id       = "$pod"
}
resource "cloudstack_dedication" "zone" {
  zone_id   = "$zone"
  domain_id = %[1]q
}
resource "cloudstack_dedication" "cluster" {
  cluster_id = cloudstack_cluster.c.id
  domain_id  = cloudstack_dedication.zone.domain_id
  account    = %[2]q
}`
	w := cloud.Workdir(s.config(config, domain.ID(), account.Text("name")))
	w.Apply()
	clusterID := w.ID("cloudstack_cluster.c")
	row := cloud.One("listDedicatedClusters", "dedicatedcluster", api.Params{"clusterid": clusterID})
	assert.Equal(t, account.ID(), row.Text("accountid"))
	w.Check("cloudstack_dedication.cluster", acctest.Attributes{
		"id": row.ID(), "account_id": account.ID(), "affinity_group_id": row.Text("affinitygroupid"),
	})
	w.CheckImport(map[string]string{
		"cloudstack_dedication.zone": "zone/" + s.name, "cloudstack_dedication.cluster": row.ID(),
	})

	cloud.Do("releaseDedicatedCluster", api.Params{"clusterid": clusterID})
	assert.Equal(t, acctest.Changes{"cloudstack_dedication.cluster": "create"}, w.Plan())

	w.Destroy()
	cloud.Check(cloud.One("listZones", "zone", api.Params{"id": s.zoneID}),
		acctest.Attributes{"domainid": "", "domain": "site.example"})
}
