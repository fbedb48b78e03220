package gpu_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccCapacity(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 5, QuietHosts: true})
	slice := cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-4q"})
	parents := cloud.One("listVgpuProfiles", "vgpuprofile",
		api.Params{"name": "passthrough", "gpucardid": slice.Text("gpucardid")})
	hosts := cloud.List("listHosts", "host", nil)
	busy, broken := hosts[0], hosts[3]
	// Of four on each host, two are in use on one, and one is out of service on another. A fifth there is in error.
	instance := deploy(cloud, makeOffering(cloud, slice.ID(), api.Params{"gpucount": "2"}),
		api.Params{"hostid": busy.ID()})
	onBroken := api.Params{"hostid": broken.ID(), "vgpuprofileid": slice.ID(), "gpucardid": slice.Text("gpucardid")}
	cloud.Do("unmanageGpuDevice", api.Params{"ids": cloud.List("listGpuDevices", "gpudevice", onBroken)[0].ID()})
	cloud.Do("createGpuDevice", onBroken.With(api.Params{"busaddress": "aa:00.0"}))
	// The server's own totals now count the profile twice.
	cloud.Do("updateVgpuProfile", api.Params{"id": slice.ID(), "name": "renamed"})
	cloud.Do("discoverGpuDevices", api.Params{"id": broken.ID()})

	config := fmt.Sprintf(`
data "cloudstack_gpu_capacity" "all" { vgpu_profile_id = %[1]q }
data "cloudstack_gpu_capacity" "parents" { vgpu_profile_id = %[2]q }
data "cloudstack_gpu_capacity" "triples" {
  vgpu_profile_id = %[1]q
  zone_id         = %[3]q
  gpu_count       = 3
}
data "cloudstack_gpu_capacity" "cluster" {
  vgpu_profile_id = %[1]q
  cluster_id      = %[4]q
}
data "cloudstack_gpu_capacity" "host" {
  vgpu_profile_id = %[1]q
  host_id         = %[5]q
}
data "cloudstack_host" "busy" { id = %[5]q }
data "cloudstack_gpu_devices" "held" { virtual_machine_id = %[6]q }
data "cloudstack_gpu_devices" "out" { managed = false }
data "cloudstack_gpu_devices" "faulty" { state = "Error" }
`, slice.ID(), parents.ID(), cloud.Zone().ID(), broken.Text("clusterid"), busy.ID(), instance.ID())
	w := cloud.Workdir(config)
	w.Apply()
	const source = "data.cloudstack_gpu_capacity."
	w.Check(source+"all",
		acctest.Attributes{"total": "15", "used": "2", "free": "13", "instances_that_fit": "13", "hosts.#": "4"})
	w.Check(source+"parents", acctest.Attributes{"total": "0", "instances_that_fit": "0", "hosts.#": "0"})
	w.Check(source+"triples", acctest.Attributes{"free": "13", "instances_that_fit": "3"})
	w.Check(source+"cluster", acctest.Attributes{"total": "7", "used": "0", "hosts.#": "2"})
	w.Check(source+"host", acctest.Attributes{
		"total": "4", "hosts.#": "1", "hosts.0.id": busy.ID(), "hosts.0.name": busy.Text("name"),
		"hosts.0.available": "true",
		"hosts.0.zone_id":   busy.Text("zoneid"), "hosts.0.cluster_id": busy.Text("clusterid"),
		"hosts.0.total": "4", "hosts.0.used": "2", "hosts.0.free": "2", "hosts.0.instances_that_fit": "2",
	})
	w.Check("data.cloudstack_host.busy", acctest.Attributes{"gpu_used": "2"})
	w.Check("data.cloudstack_gpu_devices.held",
		acctest.Attributes{"ids.#": "2", "gpu_devices.0.state": "Allocated", "gpu_devices.1.host_id": busy.ID()})
	w.Check("data.cloudstack_gpu_devices.out", acctest.Attributes{"ids.#": "1", "gpu_devices.0.host_id": broken.ID()})
	w.Check("data.cloudstack_gpu_devices.faulty",
		acctest.Attributes{"ids.#": "1", "gpu_devices.0.bus_address": "aa:00.0"})

	assert.Contains(t, w.Write(config+`
resource "terraform_data" "four" {
  lifecycle {
    precondition {
      condition     = data.cloudstack_gpu_capacity.triples.instances_that_fit >= 4
      error_message = "Only ${data.cloudstack_gpu_capacity.triples.instances_that_fit} fit."
    }
  }
}`).Fails("plan"), "Only 3 fit.")
}

func TestAccCapacityAgreesWithTheServersDevices(t *testing.T) {
	cloud := acctest.New(t).NeedGPUs()
	slices := cloud.List("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-8q"})
	if len(slices) == 0 {
		t.Skip("needs the simulator hypervisor's GPUs")
	}
	host := anyHost(t, cloud)
	w := cloud.Workdir(`
data "cloudstack_gpu_capacity" "c" {
  vgpu_profile_id = %q
  zone_id         = %q
  cluster_id      = %q
  host_id         = %q
  gpu_count       = 5
}`, slices[0].ID(), host.Text("zoneid"), host.Text("clusterid"), host.ID())
	w.Must("apply", "-auto-approve")
	w.Check("data.cloudstack_gpu_capacity.c", acctest.Attributes{
		"total": "4", "instances_that_fit": "0", "hosts.#": "1", "hosts.0.available": "true",
		"hosts.0.cluster_id": host.Text("clusterid"),
	})
}

func TestAccDisabledPlacesHaveNoFreeGPUs(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	slice := cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-4q"})
	host := anyHost(t, cloud)
	deploy(cloud, makeOffering(cloud, slice.ID(), nil), api.Params{"hostid": host.ID()})
	for command, available := range map[string]int{"listClusters": 2, "listPods": 0, "listZones": 0} {
		// The first row of that list reads as disabled.
		front := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
			answer := httptest.NewRecorder()
			cloud.Sim.ServeHTTP(answer, in)
			body := answer.Body.String()
			if strings.Contains(body, strings.ToLower(command)+"response") {
				body = strings.Replace(body, `"allocationstate":"Enabled"`, `"allocationstate":"Disabled"`, 1)
			}
			fmt.Fprint(out, body)
		}))
		t.Cleanup(front.Close)
		behind := *cloud
		behind.URL = front.URL + "/client/api"
		found, err := capacity.Hosts(t.Context(), behind.As(cloud.APIKey, cloud.SecretKey).Client, slice.ID(), nil)
		require.NoError(t, err)
		total, free, fit := 0, 0, 0
		for _, h := range found {
			total, free, fit = total+h.Total, free+h.Free, fit+h.Fit(2)
		}
		assert.Len(t, found, 4)
		assert.Equal(t, []int{1 + 4*available, 4 * available, 2 * available}, []int{total, free, fit}, command)
	}
}

func TestAccShortageIsExplained(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	ctx, zone := t.Context(), cloud.Zone().ID()
	slice := cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-4q"})
	five, three := makeOffering(cloud, slice.ID(), api.Params{"gpucount": "5"}),
		makeOffering(cloud, slice.ID(), api.Params{"gpucount": "3"})
	plain := cloud.One("listServiceOfferings", "serviceoffering", api.Params{"name": "Small Instance"})
	_, refusal := cloud.Try("startVirtualMachine",
		api.Params{"id": deploy(cloud, five, api.Params{"startvm": "false"}).ID()})
	require.True(t, capacity.IsPlacementFailure(refusal), refusal)

	explained := capacity.Explain(ctx, cloud.Client, refusal, capacity.Need{OfferingID: five.ID(), ZoneID: zone})
	require.ErrorIs(t, explained, refusal)
	require.ErrorContains(t, explained,
		fmt.Sprintf(`no free GPU: offering %q needs 5 of profile "sim-4q" (Simulator Graphics Card Pro) on one host, `+
			"and the zone has 16 free, at most 4 on one host", five.Text("name")))

	// GPUs are blamed only when they are lacking, and only for a failed placement.
	for _, id := range []string{three.ID(), plain.ID(), "00000000-0000-4000-8000-000000000000"} {
		assert.Equal(t, refusal,
			capacity.Explain(ctx, cloud.Client, refusal, capacity.Need{OfferingID: id, ZoneID: zone}))
	}
	other := errors.New("insufficient capacity, said a proxy")
	assert.Equal(t, other, capacity.Explain(ctx, cloud.Client, other, capacity.Need{OfferingID: five.ID()}))
	assert.Empty(t, capacity.Shortage(ctx, cloud.Client, capacity.Need{OfferingID: three.ID(), Instances: 4}))
	assert.Contains(t, capacity.Shortage(ctx, cloud.Client, capacity.Need{OfferingID: three.ID(), Instances: 5}),
		"for each of 5 instances")

	tenant, _ := cloud.Tenant()
	assert.Contains(t, capacity.Shortage(ctx, tenant.Client, capacity.Need{OfferingID: five.ID(), ZoneID: zone}),
		"most likely there is no free GPU")
	assert.Empty(t, capacity.Shortage(ctx, tenant.Client, capacity.Need{OfferingID: plain.ID(), ZoneID: zone}))
}
