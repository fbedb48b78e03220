package infrastructure_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const liveZone = `
data "cloudstack_zone" "main" {}

resource "cloudstack_physical_network" "extra" {
  name    = "extra"
  zone_id = data.cloudstack_zone.main.id
}
resource "cloudstack_physical_network" "main" {
  name    = var.name
  zone_id = data.cloudstack_zone.main.id
  vlan    = "100-400"
}
resource "cloudstack_traffic_type" "public" {
  physical_network_id = cloudstack_physical_network.main.id
  traffic_type        = "Public"
}
resource "cloudstack_traffic_type" "storage" {
  physical_network_id = cloudstack_physical_network.main.id
  traffic_type        = "Storage"
  kvm_network_label   = "storagebr"
}
resource "cloudstack_network_service_provider_state" "router" {
  name                = "VirtualRouter"
  physical_network_id = cloudstack_physical_network.main.id
  enabled             = true
}
resource "cloudstack_vlan_ip_range" "public" {
  zone_id  = data.cloudstack_zone.main.id
  vlan     = "50"
  gateway  = "192.168.2.1"
  netmask  = "255.255.255.0"
  start_ip = "192.168.2.2"
  end_ip   = "192.168.2.200"
}
variable "name" { default = "Sandbox-pnet" }
`

const liveZoneImports = `
import {
  to = cloudstack_physical_network.main
  id = "Sandbox-pnet"
}
import {
  to = cloudstack_traffic_type.public
  id = "Sandbox-pnet/Public"
}
import {
  to = cloudstack_vlan_ip_range.public
  id = "192.168.2.2"
}
`

func TestAccAZoneInUseKeepsWhatItNeeds(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	network := cloud.Network(api.Params{"name": "tenants"})
	instance := cloud.Instance(network, api.Params{"startvm": "true"})
	w := cloud.Workdir(liveZone)
	w.WriteFile("imports.tf", liveZoneImports)
	assert.Contains(t, w.Apply(), "The zone will be disabled for a few seconds")
	cloud.Check(cloud.Zone(), attributes{"allocationstate": "Enabled"})
	w.WriteFile("imports.tf", "")

	assert.Contains(t, w.Fails("plan", "-var=name=other"), `cannot be replaced while it carries: network "tenants"`)

	output := w.Fails("destroy", "-auto-approve")
	for _, want := range []string{
		`the provider VirtualRouter was left as it is, because it is still in use by: network "tenants"`,
		`the Public traffic type was left as it is`, `in use by: 192.168.2.2 of "admin".`,
	} {
		assert.Contains(t, output, want)
	}
	assert.Len(t, cloud.List("listSystemVms", "systemvm", nil), 2)

	cloud.Do("destroyVirtualMachine", api.Params{"id": instance.ID(), "expunge": "true"})
	cloud.Do("deleteNetwork", api.Params{"id": network.ID()})
	assert.Contains(t, w.Must("destroy", "-auto-approve"), "System VMs that use the range will be destroyed")
	assert.Empty(t, cloud.List("listPhysicalNetworks", "physicalnetwork", nil))
}

func TestAccFailedChangesLeaveTheZoneAsItWas(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(`
variable "subnet" { default = "172.16.20" }
resource "cloudstack_pod" "p" {
  name     = "rack2"
  zone_id  = %[1]q
  gateway  = "${var.subnet}.1"
  netmask  = "255.255.255.0"
  start_ip = "${var.subnet}.2"
}
resource "cloudstack_vlan_ip_range" "r" {
  zone_id  = %[1]q
  gateway  = "198.51.100.1"
  netmask  = "255.255.255.0"
  start_ip = "198.51.100.2"
}
resource "cloudstack_physical_network" "refused" {
  count   = var.subnet == "172.16.20" ? 0 : 1
  name    = "refused"
  zone_id = %[1]q
  vlan    = "4000-5000"
}`, cloud.Zone().ID())
	deadlockOnce(t, cloud, w)
	w.Must("apply", "-auto-approve")
	output := w.Fails("apply", "-auto-approve", "-var=subnet=172.16.15")
	assert.Contains(t, output, "conflicts with the subnet of pod POD0")
	assert.Contains(t, output, "Fail to create a physical network")
	cloud.Check(cloud.Zone(), attributes{"allocationstate": "Enabled"})
	cloud.Check(cloud.One("listPods", "pod", api.Params{"name": "rack2"}),
		attributes{"gateway": "172.16.20.1", "startip.0": "172.16.20.2", "endip.0": "172.16.20.254"})
}

// deadlockOnce makes three commands fail once each, as they do on a real server beside another change to the zone.
func deadlockOnce(t *testing.T, cloud *acctest.Cloud, w *acctest.Workdir) {
	var mu sync.Mutex
	texts := map[string]string{
		"updateZone": "Unable to update on DB, due to: Deadlock found when trying to get lock; " +
			"try restarting transaction",
		"createPod":         "Unable to persist IP address range",
		"createVlanIpRange": "Failed to save IPv4 range. Please contact Cloud Support.",
	}
	t.Cleanup(func() { assert.Empty(t, texts, "these commands were not sent") })
	w.Through(func(reply http.ResponseWriter, request *http.Request) {
		command := request.FormValue("command")
		mu.Lock()
		text := texts[command]
		delete(texts, command)
		mu.Unlock()
		if text == "" {
			cloud.Sim.ServeHTTP(reply, request)
			return
		}
		acctest.Refusal(api.CodeInternal, text).Send(reply, command)
	})
}

func TestAccAStorageRangeIsFreedOfItsSystemVM(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Empty: true})
	r := &rebuild{Cloud: cloud}
	zone := r.zone("", "west", nil)
	r.networks(r.zone("", "east", nil), zone)
	place := params{"zoneid": zone, "podid": r.pod("", zone)}
	place["clusterid"] = r.cluster("gpu", place)
	r.host("", "http://sim/c0/h0", place)
	cloud.Do("createStoragePool", place.With(params{"name": "primary", "url": "nfs://192.0.2.6/primary"}))
	cloud.Do("addImageStore", params{"zoneid": zone, "provider": "NFS", "url": "nfs://192.0.2.6/secondary"})
	cloud.Do("createVlanIpRange", subnet("192.168.2", ".20", params{"zoneid": zone}))
	w := cloud.Workdir(`
resource "cloudstack_storage_network_ip_range" "nfs" {
  pod_id   = %q
  gateway  = "172.16.40.1"
  netmask  = "255.255.255.0"
  start_ip = "172.16.40.2"
}`, place["podid"])
	w.Must("apply", "-auto-approve")
	cloud.Do("updateZone", params{"id": zone, "allocationstate": "Enabled"})
	require.Len(t, cloud.List("listSystemVms", "systemvm", nil), 2)
	_, err := cloud.Try("deleteStorageNetworkIpRange",
		api.Params{"id": w.ID("cloudstack_storage_network_ip_range.nfs")})
	require.ErrorContains(t, err, "Below IP of range 1 is still in use:172.16.40.2,")

	assert.Contains(t, w.Must("destroy", "-auto-approve"), "This concerns s-1-VM.")
	cloud.Check(cloud.One("listSystemVms", "systemvm", nil), attributes{"systemvmtype": "consoleproxy"})
}
