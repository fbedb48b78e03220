package gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccCardAndProfile(t *testing.T) {
	cloud, name, code := acctest.New(t).NeedGPUs(), acctest.Name()+" a/b & é", newCode()
	w := cloud.Workdir("").Write(cardConfig(name, code, "video_ram = 2048") + profileConfig("grid-1q", `
  description               = "1 GiB + more"
  video_ram                 = 1024
  max_vgpu_per_physical_gpu = 2
  max_heads                 = 3
  max_resolution_x          = 800
  max_resolution_y          = 600`))
	w.Apply()
	cardID, profileID, whole := w.ID(card), w.ID(profile), w.State()[card]["passthrough_profile_id"]
	cloud.Check(cardRow(cloud, cardID), acctest.Attributes{"name": name, "vendorid": code, "vendorname": "Vendor",
		"deviceid": "00ab", "devicename": "Model [1]"})
	cloud.Check(profileRow(cloud, whole),
		acctest.Attributes{"name": "passthrough", "gpucardid": cardID, "videoram": "2048"})
	cloud.Check(profileRow(cloud, profileID), acctest.Attributes{
		"name": "grid-1q", "description": "1 GiB + more", "gpucardid": cardID,
		"videoram": "1024", "maxvgpuperphysicalgpu": "2", "maxheads": "3", "maxresolutionx": "800",
		"maxresolutiony": "600",
	})
	w.CheckImport(map[string]string{card: name, profile: name + "/grid-1q"})

	// Everything changes in place: a name in letter case and accents alone, and values to nothing. So does what was
	// edited outside.
	cloud.Do("updateGpuCard", api.Params{"id": cardID, "vendorname": "Other", "devicename": "Other"})
	cloud.Do("updateVgpuProfile", api.Params{"id": whole, "name": "renamed"})
	w.Write(cardConfig(name+"2", strings.ToUpper(code), "video_ram = 0") +
		profileConfig("GRÍD-1Q", "max_heads = 4")).Apply()
	cloud.Check(cardRow(cloud, cardID),
		acctest.Attributes{"name": name + "2", "vendorname": "Vendor", "devicename": "Model [1]"})
	cloud.Check(profileRow(cloud, whole), acctest.Attributes{"videoram": "0"})
	cloud.Check(profileRow(cloud, profileID),
		acctest.Attributes{"name": "GRÍD-1Q", "description": "", "videoram": "0", "maxheads": "4"})
	w.Check(card, acctest.Attributes{"id": cardID, "passthrough_profile_id": whole})

	// Deleted profiles come back.
	cloud.Do("deleteVgpuProfile", api.Params{"id": whole})
	cloud.Do("deleteVgpuProfile", api.Params{"id": profileID})
	assert.Equal(t, acctest.Changes{card: "update", profile: "create"}, w.Plan())
	w.Apply()
	cloud.Check(profileRow(cloud, w.State()[card]["passthrough_profile_id"]),
		acctest.Attributes{"name": "passthrough", "maxvgpuperphysicalgpu": "1"})

	assert.Equal(t, acctest.Changes{card: "replace", profile: "replace"},
		w.Write(cardConfig(name, newCode(), "")+profileConfig("GRÍD-1Q", "")).Plan())
	cloud.Do("deleteGpuCard", api.Params{"id": cardID})
	assert.Equal(t, acctest.Changes{card: "create", profile: "create"}, w.Plan())
	w.Destroy("-refresh=false")
}

func TestAccCardWithoutPassthroughImports(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(cardConfig("bare", "10de", ""))
	made := cloud.Make("createGpuCard", "gpucard", api.Params{"name": "bare", "vendorid": "10de",
		"vendorname": "Vendor", "deviceid": "00ab", "devicename": "Model [1]"})
	cloud.Do("deleteVgpuProfile",
		api.Params{"id": cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"gpucardid": made.ID()}).ID()})
	w.Must("import", card, made.ID())
	w.NoChanges()
	w.Write(cardConfig("bare", "10de", "video_ram = 512")).Apply()
	cloud.Check(profileRow(cloud, w.State()[card]["passthrough_profile_id"]),
		acctest.Attributes{"name": "passthrough", "videoram": "512"})
}

func TestAccCollisionsPrintTheImportLine(t *testing.T) {
	cloud := acctest.New(t).NeedGPUs()
	devices := cloud.List("listGpuDevices", "gpudevice", nil)
	if len(devices) == 0 {
		t.Skip("no host has a GPU")
	}
	found := devices[0]
	model := cardRow(cloud, found.Text("gpucardid"))
	w := cloud.Workdir(`
resource "cloudstack_gpu_card" "c" {
  name        = "x"
  vendor_name = "x"
  device_name = "x"
  vendor_id   = %q
  device_id   = %q
}
resource "cloudstack_vgpu_profile" "p" {
  gpu_card_id = %[3]q
  name        = %[4]q
}
resource "cloudstack_gpu_device" "d" {
  gpu_card_id     = %[3]q
  vgpu_profile_id = %[5]q
  host_id         = %[6]q
  bus_address     = " %[7]s"
}`, model.Text("vendorid"), strings.ToUpper(model.Text("deviceid")), model.ID(),
		strings.ToUpper(found.Text("vgpuprofilename")),
		found.Text("vgpuprofileid"), found.Text("hostid"), found.Text("busaddress"))
	output := w.ApplyFails()
	assert.Contains(t, output, "terraform import cloudstack_gpu_card.NAME "+model.ID())
	assert.Contains(t, output, "terraform import cloudstack_vgpu_profile.NAME "+found.Text("vgpuprofileid"))
	assert.Contains(t, output, "terraform import cloudstack_gpu_device.NAME "+found.ID())
	assert.Empty(t, w.State())
}

func TestAccBadInputIsExplained(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	const id = "00000000-0000-4000-8000-000000000000"
	// Whatever refers to an invalid resource is not validated.
	w := cloud.Workdir(strings.ReplaceAll(cardConfig(" ", "0x10de", "video_ram = -1")+profileConfig("p",
		"max_heads = -2")+
		deviceConfig("d", acctest.Row{"id": "kvm-07"}, "", `"sim-4q"`, `type = "vf"`)+`
data "cloudstack_gpu_capacity" "c" {
  vgpu_profile_id = cloudstack_gpu_card.c.id
  gpu_count       = 0
}
data "cloudstack_gpu_card" "c" {
  filter {
    name  = "colour"
    value = "("
  }
}`, card+".id", `"`+id+`"`))
	output := w.Fails("validate")
	for _, message := range []string{
		"name must not be empty", `vendor_id must be up to four letters and digits, not "0x10de"`,
		"video_ram must be at least 0",
		"max_heads must be at least 0", `"colour" is not the name of a field. Use one of: device_id,`,
		"filter.value is not a regular expression",
		`host_id must be a UUID, not "kvm-07". Use the id of the cloudstack_host`, "bus_address must not be empty",
		`vgpu_profile_id must be a UUID, not "sim-4q"`, "type must be one of PCI, MDEV, VGPUOnly",
		"gpu_count must be at least 1",
	} {
		assert.Contains(t, output, message)
	}

	var imports strings.Builder
	for i, pair := range [][2]string{{"vgpu_profile", "passthrough"}, {"gpu_device", "00:01.0"},
		{"gpu_device", anyHost(t, cloud).ID() + "/ff:ff.0"}} {
		fmt.Fprintf(&imports, "import {\nprovider = cloudstack\nto = cloudstack_%s.r%d\nid = %q\n}\n", pair[0], i,
			pair[1])
	}
	output = w.Write(imports.String()+`data "cloudstack_gpu_capacity" "c" { vgpu_profile_id = %q }`, id).Fails("plan",
		"-generate-config-out=new.tf")
	for _, message := range []string{
		`"passthrough" is ambiguous`, "ID, NAME and CARD/NAME", "ID, NAME and HOST/NAME",
		`no GPU device named "ff:ff.0"`,
		"vgpu_profile_id: CloudStack has no such object",
	} {
		assert.Contains(t, output, message)
	}
}

func TestAccServerWithoutGPUs(t *testing.T) {
	w := acctest.Simulated(t, simulator.Options{Version: "4.20.1.0"}).Workdir(cardConfig("c", "10de", "") +
		`data "cloudstack_vgpu_profiles" "all" {}`)
	assert.Equal(t, 2, strings.Count(w.Fails("plan"), "needs CloudStack 4.21 or later"))
}

func TestAccTenantsArePointedToOfferings(t *testing.T) {
	cloud := acctest.New(t).NeedGPUs()
	devices := cloud.List("listGpuDevices", "gpudevice", nil)
	if len(devices) == 0 {
		t.Skip("no host has a GPU")
	}
	tenant, _ := cloud.Tenant()
	output := tenant.Workdir(`
data "cloudstack_gpu_card" "c" {}
data "cloudstack_vgpu_profiles" "p" {}
data "cloudstack_gpu_devices" "d" { host_id = %q }
data "cloudstack_gpu_capacity" "c" { vgpu_profile_id = %q }
import {
  provider = cloudstack
  to       = cloudstack_gpu_device.d
  id       = %q
}`, devices[0].Text("hostid"), devices[0].Text("vgpuprofileid"), devices[0].ID()).
		Fails("plan", "-generate-config-out=new.tf")
	assert.Equal(t, 4, strings.Count(output, "Other roles find GPUs with the cloudstack_service_offering data source"),
		output)
	assert.Contains(t, output, "Only root admins can count free GPUs")
}
