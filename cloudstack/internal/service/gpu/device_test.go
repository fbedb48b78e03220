package gpu_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// counted returns what a host's own totals count of one card.
func counted(t *testing.T, cloud *acctest.Cloud, host acctest.Row, cardName string) (total int64) {
	t.Helper()
	rows, err := api.List[cloudstack.Host](t.Context(), cloud.Client,
		api.Command("listHosts", api.Params{"id": host.ID()}), "host")
	require.NoError(t, err)
	for _, group := range rows[0].Gpugroup {
		for _, vgpu := range group.Vgpu {
			if group.Gpugroupname == cardName {
				total += vgpu.Maxcapacity
			}
		}
	}
	return total
}

func TestAccDevice(t *testing.T) {
	cloud, name, code := acctest.New(t).NeedGPUs(), acctest.Name(), newCode()
	host, whole := anyHost(t, cloud), card+".passthrough_profile_id"
	const parent = "cloudstack_gpu_device.parent"
	base := cardConfig(name, code, "") + profileConfig("p", "") +
		deviceConfig("parent", host, code+":00.0", whole, `type = "vgpuonly"`)
	w := cloud.Workdir(base + deviceConfig("d", host, " "+code+":00.1 ", profile+".id", `
  type      = "mdev"
  parent_id = cloudstack_gpu_device.parent.id
  numa_node = 0
  managed   = false`))
	w.Apply()
	id := w.ID(device)
	cloud.Check(deviceRow(cloud, w.ID(parent)),
		acctest.Attributes{"gpudevicetype": "VGPUOnly", "numanode": "-1", "managedstate": "Managed"})
	cloud.Check(deviceRow(cloud, id), acctest.Attributes{
		"hostid": host.ID(), "busaddress": code + ":00.1", "gpucardid": w.ID(card), "vgpuprofileid": w.ID(profile),
		"gpudevicetype": "MDEV", "parentgpudeviceid": w.ID(parent), "numanode": "0", "managedstate": "Unmanaged",
	})
	w.Check(device, acctest.Attributes{"host_name": host.Text("name"), "gpu_card_name": name, "vgpu_profile_name": "p"})
	w.CheckImport(map[string]string{parent: w.ID(parent), device: host.Text("name") + "/" + strings.ToUpper(code) +
		":00.1"})

	cloud.Do("unmanageGpuDevice", api.Params{"ids": w.ID(parent)})
	w.Write(base + deviceConfig("d", host, strings.ToUpper(code)+":00.1", whole, `
  type      = "PCI"
  parent_id = cloudstack_gpu_device.parent.id
  numa_node = 1`)).Apply()
	cloud.Check(deviceRow(cloud, w.ID(parent)), acctest.Attributes{"managedstate": "Managed"})
	cloud.Check(deviceRow(cloud, id), acctest.Attributes{"vgpuprofilename": "passthrough", "gpudevicetype": "PCI",
		"numanode": "1", "managedstate": "Managed"})

	w.Write(base + deviceConfig("d", host, code+":00.1", profile+".id", "")).Apply()
	cloud.Check(deviceRow(cloud, id),
		acctest.Attributes{"parentgpudeviceid": w.ID(parent), "gpudevicetype": "PCI", "vgpuprofilename": "p"})

	cloud.Do("deleteGpuDevice", api.Params{"ids": w.ID(parent)})
	assert.Equal(t, acctest.Changes{parent: "create"}, w.Plan())
	w.Destroy("-refresh=false")
	assert.Zero(t, counted(t, cloud, host, name))
}

// A host's report would put a made-up device into the Error state.
func TestAccDeviceKeepsTheHostsTotalsRight(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{QuietHosts: true})
	host := anyHost(t, cloud)
	base := cardConfig("c", "10de", "") + profileConfig("p", "")
	w := cloud.Workdir(base + deviceConfig("d", host, "aa:00.0", profile+".id", ""))
	w.Must("apply", "-auto-approve")
	assert.EqualValues(t, 1, counted(t, cloud, host, "c"))

	// A refused update leaves the device in service, and its old values in the state.
	foreign := cloud.One("listVgpuProfiles", "vgpuprofile",
		api.Params{"name": "passthrough", "gpucardid": cloud.List("listGpuCards", "gpucard", nil)[0].ID()})
	assert.Contains(t, w.Write(base+deviceConfig("d", host, "aa:00.0", strconv.Quote(foreign.ID()), "")).ApplyFails(),
		"does not belong to GPU card")
	w.Check(device, acctest.Attributes{"vgpu_profile_id": w.ID(profile), "vgpu_profile_name": "p"})
	cloud.Check(deviceRow(cloud, w.ID(device)), acctest.Attributes{"managedstate": "Managed"})

	w.Write(base+deviceConfig("d", host, "aa:00.0", card+".passthrough_profile_id", "")).Must("apply", "-auto-approve")
	assert.EqualValues(t, 1, counted(t, cloud, host, "c"))
	w.Destroy()
	assert.Zero(t, counted(t, cloud, host, "c"))
}

func TestAccDiscoveredDeviceGoesOutOfService(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	slice := cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-8q"})
	instance := deploy(cloud, makeOffering(cloud, slice.ID(), nil), nil)
	held := cloud.One("listGpuDevices", "gpudevice", api.Params{"virtualmachineid": instance.ID()})
	w := cloud.Workdir(`
import {
  to = cloudstack_gpu_device.d
  id = "%[1]s/%[2]s"
}
resource "cloudstack_gpu_device" "d" {
  host_id         = %[1]q
  bus_address     = %[2]q
  gpu_card_id     = %[3]q
  vgpu_profile_id = %[4]q
  managed         = false
}`, held.Text("hostid"), held.Text("busaddress"), held.Text("gpucardid"), slice.ID())
	assert.Contains(t, w.ApplyFails(), "while instance "+instance.ID())
	w.Check(device, acctest.Attributes{"managed": "true", "state": "Allocated", "virtual_machine_id": instance.ID()})

	cloud.Do("destroyVirtualMachine", api.Params{"id": instance.ID(), "expunge": "true"})
	w.Apply()
	cloud.Check(deviceRow(cloud, held.ID()), acctest.Attributes{
		"managedstate": "Unmanaged", "gpudevicetype": "MDEV", "parentgpudeviceid": held.Text("parentgpudeviceid"),
	})
}

func TestAccWarningsAboutDevices(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	host := anyHost(t, cloud)
	plugged := deviceConfig("d", host, "aa:00.0", card+".passthrough_profile_id", "")
	w := cloud.Workdir(cardConfig("old", "10de", "") + profileConfig("unused", "") + plugged)
	w.Must("apply", "-auto-approve")
	cloud.Do("discoverGpuDevices", api.Params{"id": host.ID()})
	output := w.Write(cardConfig("new", "10de", "")+profileConfig("idle", "")+plugged).Must("apply", "-auto-approve")
	assert.Contains(t, output, "/aa:00.0 is in the Error state")
	assert.Contains(t, output, `the devices of "old" will count under both`)
	assert.NotContains(t, output, "more similar warning")
}

func TestAccFleetSurvivesLostReplies(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2, BareHosts: true})
	host := anyHost(t, cloud)
	lose := func(commands ...string) {
		for _, command := range commands {
			cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: command})
		}
	}
	lose("createGpuCard", "createVgpuProfile", "createGpuDevice", "listGpuCards", "listVgpuProfiles", "listGpuDevices")
	base := cardConfig("c", "10de", "") + profileConfig("p", "")
	w := cloud.Workdir(base + deviceConfig("d", host, "aa:00.0", profile+".id", ""))
	w.Apply()
	assert.Equal(t, []string{"createGpuCard", "createVgpuProfile", "createGpuDevice", "manageGpuDevice"},
		cloud.Writes())
	cardID, id := w.ID(card), w.ID(device)

	lose("updateGpuDevice")
	w.Write(base+deviceConfig("d", host, "aa:00.0", profile+".id", "numa_node = 1")).Must("apply", "-auto-approve")
	w.Check(device, acctest.Attributes{"id": id, "numa_node": "1"})
	cloud.Check(deviceRow(cloud, id), acctest.Attributes{"numanode": "1", "managedstate": "Managed"})

	lose("deleteGpuDevice", "deleteGpuCard")
	w.Destroy()
	assert.Empty(t, cloud.List("listGpuCards", "gpucard", api.Params{"id": cardID}))
}

func TestAccFleetRefreshSharesRequests(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(fmt.Sprintf(`
resource "cloudstack_gpu_card" "c" {
  count       = 30
  name        = "c"
  vendor_id   = "10de"
  vendor_name = "v"
  device_id   = count.index
  device_name = "d"
}
resource "cloudstack_gpu_device" "d" {
  count           = 30
  host_id         = %q
  bus_address     = "aa:${count.index}"
  gpu_card_id     = cloudstack_gpu_card.c[count.index].id
  vgpu_profile_id = cloudstack_gpu_card.c[count.index].passthrough_profile_id
}`, anyHost(t, cloud).ID()))
	w.Must("apply", "-auto-approve")
	cloud.Sim.ResetRequests()
	w.NoChanges()
	assert.LessOrEqual(t, len(cloud.Sim.Requests()), 21,
		"five reads, a count and a listing for each of cards, profiles and devices")
}
