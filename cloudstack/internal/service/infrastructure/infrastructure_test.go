package infrastructure_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccZoneAndHostSources(t *testing.T) {
	cloud := acctest.New(t)
	zone := cloud.Zone()
	hosts := cloud.List("listHosts", "host", api.Params{"type": "Routing", "zoneid": zone.ID()})
	require.NotEmpty(t, hosts)
	host := hosts[len(hosts)-1]
	w := cloud.Workdir(`
data "cloudstack_zone" "z" {
  filter {
    name  = "name"
    value = %q
  }
}
data "cloudstack_host" "h" {
  name       = %q
  state      = %q
  hypervisor = %q
}
data "cloudstack_hosts" "all" { zone_id = data.cloudstack_zone.z.id }
data "cloudstack_hosts" "none" { resource_state = "Sleepy" }`,
		zone.Text("name"), host.Text("name"), host.Text("state"), host.Text("hypervisor"))
	w.Must("apply", "-auto-approve")
	w.Check("data.cloudstack_zone.z", acctest.Attributes{
		"id": zone.ID(), "dns1": zone.Text("dns1"), "internal_dns1": zone.Text("internaldns1"),
		"network_type":     zone.Text("networktype"),
		"allocation_state": zone.Text("allocationstate"), "guest_cidr": zone.Text("guestcidraddress"),
		"type": zone.Text("type"),
	})
	memory, err := strconv.Atoi(host.Text("memorytotal"))
	require.NoError(t, err)
	w.Check("data.cloudstack_host.h", acctest.Attributes{
		"id": host.ID(), "ip_address": host.Text("ipaddress"), "resource_state": host.Text("resourcestate"),
		"arch":    host.Text("arch"),
		"zone_id": zone.ID(), "zone_name": zone.Text("name"), "pod_id": host.Text("podid"),
		"pod_name":   host.Text("podname"),
		"cluster_id": host.Text("clusterid"), "cluster_name": host.Text("clustername"),
		"cpu_number": host.Text("cpunumber"), "cpu_speed": host.Text("cpuspeed"),
		"memory": strconv.Itoa(memory / 1024 / 1024),
	})
	w.Check("data.cloudstack_hosts.all", acctest.Attributes{"ids.#": strconv.Itoa(len(hosts))})
	w.Check("data.cloudstack_hosts.none", acctest.Attributes{"ids.#": "0"})
}

func TestAccGPUTotalsOfZonesAndHosts(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	device := cloud.List("listGpuDevices", "gpudevice", nil)[0]
	cloud.Do("unmanageGpuDevice", api.Params{"ids": device.ID()})
	w := cloud.Workdir(`
data "cloudstack_host" "short" {
  filter {
    name  = "gpu_total"
    value = "19"
  }
}`)
	w.Must("apply", "-auto-approve")
	w.Check("data.cloudstack_host.short",
		acctest.Attributes{"id": device.Text("hostid"), "gpu_total": "19", "gpu_used": "0"})

	tenant, _ := cloud.Tenant()
	w = tenant.Workdir(`data "cloudstack_zone" "only" {}`)
	w.Must("apply", "-auto-approve")
	w.Check("data.cloudstack_zone.only",
		acctest.Attributes{"name": "Sandbox-simulator", "gpu_total": "79", "gpu_used": "0", "dns1": ""})
	assert.Contains(t, w.Write(`data "cloudstack_hosts" "all" {}`).Fails("plan"), "may not call listHosts")
}

func TestAccZoneOnAServerWithoutGPUs(t *testing.T) {
	w := acctest.Simulated(t, simulator.Options{Version: "4.20.1.0"}).Workdir(`data "cloudstack_zone" "only" {}`)
	w.Must("apply", "-auto-approve")
	w.Check("data.cloudstack_zone.only", acctest.Attributes{"name": "Sandbox-simulator", "gpu_total": "0"})
}
