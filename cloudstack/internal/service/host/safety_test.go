package host_test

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

func gpuOffering(cloud *acctest.Cloud) string {
	profile := cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-4q"})
	return cloud.Make("createServiceOffering", "serviceoffering", api.Params{
		"name": "gpu", "displaytext": "gpu", "cpunumber": "1", "cpuspeed": "500", "memory": "512",
		"vgpuprofileid": profile.ID(), "gpucount": "1",
	}).ID()
}

const importedHost = `
import {
  to = cloudstack_host.h
  id = %q
}
resource "cloudstack_host" "h" {
  host_tags = ["a100"]
  %s
}`

func TestAccMaintenanceOfAnImportedHost(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cluster := cloud.Named("listClusters", "cluster", "C0")
	members := cloud.List("listHosts", "host", api.Params{"clusterid": cluster.ID()})
	host, neighbour, network := members[0], members[1], cloud.Network(nil)
	onHost := api.Params{"hostid": host.ID(), "startvm": "true"}
	plain := cloud.Instance(network, onHost.With(api.Params{"name": "web"}))
	trainer := cloud.Instance(network,
		onHost.With(api.Params{"name": "trainer", "serviceofferingid": gpuOffering(cloud)}))
	cloud.Do("updateVirtualMachine", api.Params{"id": trainer.ID(), "displayvm": "false"})

	w := cloud.Workdir(importedHost, host.Text("name"), "maintenance = true")
	output := w.ApplyFails()
	assert.Contains(t, output, "The host cannot enter maintenance yet")
	assert.Contains(t, output, `would power them off: "trainer" of account admin. Stop them first`)
	assert.NotContains(t, cloud.Writes(), "prepareHostForMaintenance")

	cloud.Do("stopVirtualMachine", api.Params{"id": trainer.ID()})
	cloud.Do("updateHost", api.Params{"id": neighbour.ID(), "allocationstate": "Disable"})
	assert.Contains(t, w.ApplyFails(), `These did not move: "web" of account admin`)
	cloud.Check(hostRow(cloud, host.ID()), acctest.Attributes{"resourcestate": "Enabled", "hosttags": "a100"})

	cloud.Do("updateHost", api.Params{"id": neighbour.ID(), "allocationstate": "Enable"})
	w.Apply()
	cloud.Check(hostRow(cloud, host.ID()), acctest.Attributes{"resourcestate": "Maintenance"})
	cloud.Check(instanceRow(cloud, plain), acctest.Attributes{"state": "Running", "hostid": neighbour.ID()})

	// A maintenance that the configuration does not mention is left alone.
	w.Write(importedHost, host.Text("name"), "").NoChanges()
}

const inUse = `
import {
  to = cloudstack_host.h
  id = %[1]q
}
import {
  to = cloudstack_storage_pool.p
  id = "PS0"
}
import {
  to = cloudstack_secondary_storage.s
  id = %[2]q
}
resource "cloudstack_host" "h" { force_destroy = %[3]t }
resource "cloudstack_storage_pool" "p" {
  name          = "PS0"
  force_destroy = %[3]t
}
resource "cloudstack_secondary_storage" "s" { force_destroy = %[3]t }`

func TestAccWhatTenantsUseIsDeletedOnlyByForce(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	host := cloud.List("listHosts", "host", nil)[0]
	store := cloud.One("listImageStores", "imagestore", nil)
	for _, version := range cloud.List("listKubernetesSupportedVersions", "kubernetessupportedversion", nil) {
		cloud.Do("deleteKubernetesSupportedVersion", api.Params{"id": version.ID()})
	}
	tenant, project := cloud.Tenant()
	inProject := api.Params{"projectid": project.ID()}
	instance := cloud.Instance(tenant.Network(inProject),
		api.Params{"hostid": host.ID(), "startvm": "true", "name": "db"})
	template := tenant.RegisterTemplate(inProject.With(api.Params{"name": "golden"}))

	w := cloud.Workdir(inUse, host.ID(), store.ID(), false)
	w.Must("apply", "-auto-approve")
	cloud.Sim.ResetRequests()
	output, owner := w.Fails("destroy", "-auto-approve"), " of project "+project.Text("name")
	assert.Contains(t, output, "The deleted host is in use")
	assert.Contains(t, output, `was not deleted, because it runs "db"`+owner)
	assert.Contains(t, output, owner+` (on "db"). Migrate or expunge them`)
	assert.Contains(t, output, `because it holds template "golden"`+owner)
	assert.Equal(t, []string{"deleteImageStore"}, cloud.Writes())

	w.Write(inUse, host.ID(), store.ID(), true).Must("apply", "-auto-approve")
	w.Destroy()
	assert.Empty(t, cloud.List("listHosts", "host", api.Params{"id": host.ID()}))
	assert.Empty(t, cloud.List("listStoragePools", "storagepool", api.Params{"name": "PS0"}))
	assert.Empty(t, cloud.List("listImageStores", "imagestore", nil))
	assert.Empty(t, cloud.List("listVirtualMachines", "virtualmachine", api.Params{"id": instance.ID()}))
	assert.Empty(t, cloud.List("listTemplates", "template", api.Params{"templatefilter": "all", "id": template.ID()}))
}

const kvmSite = `
resource "cloudstack_cluster" "c" {
  cluster_name = "kvm"
  hypervisor   = "kvm"
  pod_id       = "$pod"
}
resource "cloudstack_host" "h" {
  cluster_id = cloudstack_cluster.c.id
  url        = "http://172.16.41.201"
  username   = "root"
  %s
}
resource "cloudstack_storage_pool" "ceph" {
  name       = "ceph"
  cluster_id = cloudstack_cluster.c.id
  %s
}
resource "cloudstack_secondary_storage" "smb" {
  zone_id = "$zone"
  url_wo  = "cifs://192.0.2.6/share?user=cloud&password=smb-secret&domain=example"
}`

func TestAccPasswordsAndCredentialsInURLs(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	s := newSite(t, cloud)
	const ceph = `"rbd://cloud:ceph-secret@192.0.2.7/volumes"` //nolint:gosec // A made-up secret.
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "addHost"})
	w := cloud.Workdir(s.config(kvmSite, "password = \"first-secret\"\nprevent_destroy = true", "url = "+ceph))
	assert.NotContains(t, w.Must("apply", "-auto-approve"), "-secret")
	host, pool := w.ID("cloudstack_host.h"), w.ID("cloudstack_storage_pool.ceph")
	assert.Equal(t, host, cloud.One("listHosts", "host", api.Params{"zoneid": s.zoneID}).ID())
	assert.Equal(t, "first-secret", cloud.Sim.HostPassword(host))
	w.Check("cloudstack_secondary_storage.smb",
		acctest.Attributes{"name": "cifs://192.0.2.6/share", "location": "cifs://192.0.2.6/share"})

	protected := "password_wo = \"second-secret\"\npassword_wo_version = 1\nprevent_destroy = true"
	w.Write(s.config(kvmSite, protected, "url_wo = "+ceph+"\nurl_wo_version = 1")).Apply()
	assert.Equal(t, "second-secret", cloud.Sim.HostPassword(host))
	assert.Equal(t, pool, w.ID("cloudstack_storage_pool.ceph"))
	assert.NotContains(t, w.StateText(), "-secret")

	w.Write(s.config(kvmSite, protected, "url_wo = "+ceph+"\nurl_wo_version = 2"))
	assert.Contains(t, w.Fails("plan"), "cannot change the credentials of the storage at rbd://192.0.2.7/volumes")
	w.Write(s.config(kvmSite, protected, "url_wo = \"rbd://cloud:key@192.0.2.7/other\"\nurl_wo_version = 2"))
	assert.Equal(t, acctest.Changes{"cloudstack_storage_pool.ceph": "replace"}, w.Plan())
	assert.Contains(t, w.Fails("destroy", "-auto-approve", "-target=cloudstack_host.h"), "prevent_destroy is true")
	cloud.Do("deleteHost", api.Params{"id": host, "forced": "true"})
}

func TestAccBadHardwareIsRefusedInThePlan(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	s := newSite(t, cloud)
	output := cloud.Workdir(s.config(`
resource "cloudstack_host" "bare" { url = "192.0.2.10" }
resource "cloudstack_host" "elsewhere" {
  cluster_id = %[1]q
  pod_id     = "$pod"
  url        = "http://192.0.2.10"
  username   = "root"
}
resource "cloudstack_storage_pool" "nowhere" { name = "a" }
resource "cloudstack_storage_pool" "both" {
  name       = "b"
  scope      = "zone"
  cluster_id = %[1]q
  url        = "nfs://192.0.2.6/b"
}
resource "cloudstack_secondary_storage" "s3" {
  storage_provider = "s3"
  url              = "https://192.0.2.6/bucket"
}
resource "cloudstack_dedication" "two" {
  zone_id   = "$zone"
  pod_id    = "$pod"
  domain_id = %[2]q
}
import {
  to = cloudstack_storage_pool.mistaken
  id = "PS0"
}
resource "cloudstack_storage_pool" "mistaken" {
  name = "PS0"
  url  = "nfs://192.0.2.6/export/primary1"
}`, cloud.Named("listClusters", "cluster", "C0").ID(), cloud.Domain().ID())).Fails("plan")
	for _, refusal := range []string{
		"pod_id is needed to add a host without cluster_id", "username is needed", `Write "http://192.0.2.10"`,
		"Remove pod_id, which the cluster decides", "url is needed", "a pool needs cluster_id",
		"Remove cluster_id and pod_id", "Add the store in CloudStack, and import it", "needs exactly one of",
		"but this storage is at nfs://192.0.2.6/export/primary0",
	} {
		assert.Contains(t, output, refusal)
	}
}

func TestAccTwoHundredHostsPlanInFewRequests(t *testing.T) {
	const count, budget = 200, 15
	cloud := acctest.Simulated(t, simulator.Options{QuietHosts: true})
	w := cloud.Workdir(newSite(t, cloud).config(`
resource "cloudstack_cluster" "c" {
  count        = 20
  cluster_name = "rack-${count.index}"
  hypervisor   = "KVM"
  pod_id       = "$pod"
}
resource "cloudstack_host" "h" {
  count      = %d
  cluster_id = cloudstack_cluster.c[count.index %% 20].id
  url        = "http://172.16.42.${count.index + 1}"
  username   = "root"
  host_tags  = ["gpu"]
}
resource "cloudstack_storage_pool" "p" {
  count      = 20
  name       = "rack-${count.index}"
  cluster_id = cloudstack_host.h[count.index].cluster_id
  url        = "nfs://192.0.2.6/export/${count.index}"
}`, count))
	w.Must("apply", "-auto-approve")
	require.Contains(t, w.State(), fmt.Sprintf("cloudstack_host.h[%d]", count-1))
	cloud.Sim.ResetRequests()
	w.NoChanges()
	requests := map[string]int{}
	for _, request := range cloud.Sim.Requests() {
		requests[request.Command]++
	}
	t.Log(requests)
	for command, sent := range requests {
		assert.True(t, strings.HasPrefix(command, "list"), command)
		assert.LessOrEqual(t, sent, budget, command)
	}
	assert.NotZero(t, requests["listHosts"])
}
