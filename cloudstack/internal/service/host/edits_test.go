package host_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const edited = `
variable "second" { default = false }
locals {
  zone  = %q
  slash = var.second ? "/" : ""
}
resource "cloudstack_cluster" "c" {
  cluster_name = "kvm"
  hypervisor   = "kvm"
  pod_id       = %q
}
resource "cloudstack_host" "h" {
  cluster_id = cloudstack_cluster.c.id
  url        = "http://172.16.41.201${local.slash}"
  username   = "root"
}
resource "cloudstack_storage_pool" "widened" {
  name       = "widened"
  scope      = var.second ? "zone" : null
  cluster_id = var.second ? null : cloudstack_host.h.cluster_id
  url        = "nfs://192.0.2.6/export/widened${local.slash}"
}
resource "cloudstack_storage_pool" "narrowed" {
  name       = "narrowed"
  zone_id    = local.zone
  hypervisor = "KVM"
  cluster_id = var.second ? cloudstack_host.h.cluster_id : null
  url        = "nfs://192.0.2.6/export/narrowed"
}
resource "cloudstack_secondary_storage" "s" {
  zone_id = local.zone
  url     = "nfs://192.0.2.6/export/images${local.slash}"
}`

func TestAccEditsThatKeepTheHardware(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(edited, cloud.Zone().ID(), cloud.List("listPods", "pod", nil)[0].ID())
	w.Must("apply", "-auto-approve")
	assert.Contains(t, w.Apply("-var=second=true"), "0 added, 4 changed, 0 destroyed")
	cloud.Check(poolRow(cloud, w.ID("cloudstack_storage_pool.widened")),
		acctest.Attributes{"scope": "ZONE", "clusterid": "", "state": "Up"})
	cloud.Check(poolRow(cloud, w.ID("cloudstack_storage_pool.narrowed")),
		acctest.Attributes{"scope": "CLUSTER", "clusterid": w.ID("cloudstack_cluster.c"), "state": "Up"})
}

const reserved = `
import {
  to = cloudstack_cluster.c
  id = %[1]q
}
resource "cloudstack_cluster" "c" {
  cluster_name = "C0"
  hypervisor   = "Simulator"
  pod_id       = %[2]q
}
resource "cloudstack_dedication" "d" {
  host_id   = %[3]q
  domain_id = %[4]q
}`

func TestAccReplacementsThatWouldFailHalfwayAreRefused(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cluster, other := cloud.Named("listClusters", "cluster", "C0"), cloud.Domain()
	host := cloud.List("listHosts", "host", api.Params{"clusterid": cluster.ID()})[0]
	web := cloud.Instance(cloud.Network(nil), api.Params{"hostid": host.ID(), "startvm": "true", "name": "web"})
	w := cloud.Workdir(reserved, cluster.ID(), cluster.Text("podid"), host.ID(), web.Text("domainid"))
	w.Must("apply", "-auto-approve")
	w.Must("plan", "-replace=cloudstack_dedication.d")

	w.Write(reserved, cluster.ID(), cluster.Text("podid"), host.ID(), other.ID())
	output := w.Fails("plan", "-replace=cloudstack_cluster.c")
	assert.Contains(t, output, `the cluster cannot be replaced while it runs "web"`)
	assert.Contains(t, output, `do not belong to the new owner: "web"`)
	w.Write(reserved, cluster.ID(), cluster.Text("podid"), host.ID(), web.Text("domainid"))
	w.Must("state", "rm", "cloudstack_cluster.c")
}

func TestAccStoresThatGoTogetherKeepTheLastCopy(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	for _, version := range cloud.List("listKubernetesSupportedVersions", "kubernetessupportedversion", nil) {
		cloud.Do("deleteKubernetesSupportedVersion", api.Params{"id": version.ID()})
	}
	first := cloud.One("listImageStores", "imagestore", nil)
	second := cloud.Make("addImageStore", "imagestore", api.Params{
		"provider": "NFS", "url": "cifs://192.0.2.6/share?user=cloud&password=smb-secret",
		"zoneid": cloud.Make("createZone", "zone", api.Params{
			"name": "west", "networktype": "Advanced", "dns1": "192.0.2.6", "internaldns1": "192.0.2.6",
			"allocationstate": "Enabled",
		}).ID(),
	})
	template := cloud.RegisterTemplate(api.Params{"name": "golden", "zoneid": "-1"})
	w := cloud.Workdir(`
import {
  for_each = [%q, %q]
  to       = cloudstack_secondary_storage.s[each.key]
  id       = each.value
}
resource "cloudstack_secondary_storage" "s" { count = 2 }`, first.ID(), second.ID())
	assert.NotContains(t, w.Must("apply", "-auto-approve"), "smb-secret")
	assert.NotContains(t, w.StateText(), "smb-secret")
	copies := api.Params{"templatefilter": "all", "id": template.ID()}
	assert.Len(t, cloud.List("listTemplates", "template", copies), 2)

	assert.Contains(t, w.Fails("destroy", "-auto-approve"), `because it holds template "golden"`)
	assert.Len(t, cloud.List("listTemplates", "template", copies), 1)
	w.Must("state", "rm", "cloudstack_secondary_storage.s")
}

func TestAccAPasswordThatIsWrittenAfterAnImportIsSent(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	id := cloud.List("listPods", "pod", nil)[0].ID()
	_, err := cloud.Try("addHost", api.Params{
		"zoneid": cloud.Zone().ID(), "podid": id, "clustername": "kvm", "hypervisor": "KVM",
		"url": "http://172.16.41.201", "username": "root", "password": "first-secret",
	})
	require.NoError(t, err)
	id = cloud.One("listHosts", "host", api.Params{"hypervisor": "KVM"}).ID()
	cloud.Do("updateHost", api.Params{"id": id, "hosttags": "a100"})
	w := cloud.Workdir(importedHost, id, "")
	assert.Contains(t, w.Must("apply", "-auto-approve"), "1 imported, 0 added, 0 changed")
	w.Write(importedHost, id, "username = \"root\"\npassword = \"second-secret\"").Apply()
	assert.Equal(t, "second-secret", cloud.Sim.HostPassword(id))
}
