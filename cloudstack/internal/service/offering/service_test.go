package offering_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const (
	fixed         = "cloudstack_service_offering_fixed.o"
	constrained   = "cloudstack_service_offering_constrained.o"
	unconstrained = "cloudstack_service_offering_unconstrained.o"
	older         = "cloudstack_service_offering.o"
)

func serviceRow(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listServiceOfferings", "serviceoffering", api.Params{"id": id, "state": "all"})
}

// makeService makes an offering through the API, and deletes it when the test ends.
func makeService(cloud *acctest.Cloud, params api.Params) acctest.Row {
	row := cloud.Make("createServiceOffering", "serviceoffering", params)
	cloud.Later("deleteServiceOffering", api.Params{"id": row.ID()})
	return row
}

// anyProfiles returns two vGPU profiles of the cloud.
func anyProfiles(t *testing.T, cloud *acctest.Cloud) (acctest.Row, acctest.Row) {
	t.Helper()
	profiles := cloud.NeedGPUs().List("listVgpuProfiles", "vgpuprofile", nil)
	if len(profiles) < 2 {
		t.Skip("the cloud has fewer than two vGPU profiles")
	}
	return profiles[0], profiles[1]
}

func fixedConfig(name, more string) string {
	return fmt.Sprintf("resource \"cloudstack_service_offering_fixed\" \"o\" {\nname = %q\ncpu_number = "+
		"1\ncpu_speed = 500\nmemory = 512\n%s\n}\n", name, more)
}

func TestAccServiceOfferingSendsAndImportsEveryArgument(t *testing.T) {
	cloud := acctest.New(t)
	profile, _ := anyProfiles(t, cloud)
	name, zone, domain := acctest.Name(), cloud.Zone().ID(), cloud.Domain().ID()
	w := cloud.Workdir(`
resource "cloudstack_service_offering_fixed" "o" {
  name                     = "%[1]s ~ a+b&c=d é*"
  display_text             = " two  spaces "
  cpu_number               = 2
  cpu_speed                = 0
  memory                   = 1024
  host_tags                = "b , a,"
  tags                     = "nvme, fast"
  offer_ha                 = true
  limit_cpu_use            = true
  is_volatile              = true
  dynamic_scaling_enabled  = true
  encrypt_root             = true
  purge_resources          = true
  network_rate             = 0
  deployment_planner       = "UserDispersingPlanner"
  zone_ids                 = [%[2]q]
  domain_ids               = [%[3]q]
  service_offering_details = { "a b[0]" = "x,y", empty = "", key = "k", extraconfig-dpdk-numa = "<a b='1+1 100%%'/>" }
  external_details         = { plan = "big", tier = "2" }
  gpu {
    vgpu_profile_id = %[4]q
    count           = 2
    display         = true
  }
  disk_offering {
    provisioning_type        = "Sparse"
    cache_mode               = "WriteBack"
    root_disk_size           = 20
    disk_offering_strictness = true
  }
  disk_storage {
    min_iops                    = 100
    max_iops                    = 900
    hypervisor_snapshot_reserve = 25
  }
  disk_hypervisor {
    bytes_read_rate             = 5000000001
    bytes_read_rate_max         = 5000000002
    bytes_read_rate_max_length  = 3
    bytes_write_rate            = 4
    bytes_write_rate_max        = 5
    bytes_write_rate_max_length = 6
    iops_read_rate              = 7
    iops_read_rate_max          = 8
    iops_read_rate_max_length   = 9
    iops_write_rate             = 10
    iops_write_rate_max         = 11
    iops_write_rate_max_length  = 12
  }
}
resource "cloudstack_service_offering_constrained" "o" {
  name           = "%[1]s-constrained"
  display_text   = ""
  cpu_speed      = 500
  min_cpu_number = 1
  max_cpu_number = 8
  min_memory     = 512
  max_memory     = 8192
  disk_offering {
    storage_type = "local"
    storage_tags = "ssd"
  }
  disk_storage { customized_iops = true }
  disk_hypervisor {}
}
resource "cloudstack_service_offering_unconstrained" "o" {
  name = "%[1]s-unconstrained"
  gpu { vgpu_profile_id = %[4]q }
  disk_storage { customized_iops = false }
}
resource "cloudstack_service_offering_fixed" "router" {
  name       = "%[1]s-router"
  cpu_number = 1
  cpu_speed  = 500
  memory     = 256
  is_system  = true
  state      = "Inactive"
}
resource "cloudstack_service_offering" "o" {
  name         = "[\"%[1]s\", \"older\"]"
  display_text = "Older"
  cpu_number   = 1
  cpu_speed    = 500
  memory       = 512
  storage_type = "local"
  storage_tags = "ssd"
  gpu { vgpu_profile_id = %[4]q }
}
resource "cloudstack_service_offering" "range" {
  name                     = "%[1]s-range"
  cpu_speed                = 500
  min_cpu_number           = 1
  max_cpu_number           = 2
  min_memory               = 512
  max_memory               = 1024
  service_offering_details = {
    pciDevice = "Group of NVIDIA Corporation GK107GL [GRID K1] GPUs"
    vgpuType  = "GRID K120Q"
  }
}`, name, zone, domain, profile.ID())
	assert.NotContains(t, w.Apply(), "CloudStack ignored")

	cloud.Check(serviceRow(cloud, w.ID(fixed)), acctest.Attributes{
		"name": name + " ~ a+b&c=d é*", "displaytext": " two  spaces ", "cpunumber": "2", "cpuspeed": "0",
		"memory":       "1024",
		"iscustomized": "false", "hosttags": "b,a", "storagetags": "nvme,fast", "offerha": "true",
		"limitcpuuse": "true",
		"isvolatile":  "true", "dynamicscalingenabled": "true", "encryptroot": "true", "purgeresources": "true",
		"networkrate":       "0",
		"deploymentplanner": "UserDispersingPlanner", "zoneid": zone, "domainid": domain,
		"serviceofferingdetails.a b[0]": "x,y", "serviceofferingdetails.key": "k", "serviceofferingdetails.value": "",
		"serviceofferingdetails.extraconfig-dpdk-numa": "<a b='1+1 100%'/>",
		"serviceofferingdetails.External:plan":         "big", "serviceofferingdetails.External:tier": "2",
		"vgpuprofileid": profile.ID(), "gpucount": "2", "gpudisplay": "true",
		"provisioningtype": "sparse", "cacheMode": "writeback", "rootdisksize": "20", "diskofferingstrictness": "true",
		"miniops": "100", "maxiops": "900", "hypervisorsnapshotreserve": "25",
		"diskBytesReadRate": "5000000001", "diskBytesReadRateMax": "5000000002", "diskBytesReadRateMaxLength": "3",
		"diskBytesWriteRate": "4", "diskBytesWriteRateMax": "5", "diskBytesWriteRateMaxLength": "6",
		"diskIopsReadRate": "7", "diskIopsReadRateMax": "8", "diskIopsReadRateMaxLength": "9",
		"diskIopsWriteRate": "10", "diskIopsWriteRateMax": "11", "diskIopsWriteRateMaxLength": "12",
	})
	cloud.Check(serviceRow(cloud, w.ID(constrained)), acctest.Attributes{
		"displaytext": "", "iscustomized": "true", "cpuspeed": "500", "storagetype": "local", "storagetags": "ssd",
		"iscustomizediops":                    "true",
		"serviceofferingdetails.mincpunumber": "1", "serviceofferingdetails.maxmemory": "8192", "networkrate": "",
		"vgpuprofileid": "",
	})
	cloud.Check(serviceRow(cloud, w.ID(unconstrained)), acctest.Attributes{
		"displaytext": name + "-unconstrained", "cpuspeed": "", "gpucount": "1", "gpudisplay": "false",
		"dynamicscalingenabled": "false",
	})
	cloud.Check(serviceRow(cloud, w.ID(older)), acctest.Attributes{
		"storagetype": "local", "storagetags": "ssd", "vgpuprofileid": profile.ID(), "dynamicscalingenabled": "true",
	})
	w.Check(fixed, acctest.Attributes{
		"gpu.0.vgpu_profile_name": profile.Text("name"), "gpu.0.gpu_card_id": profile.Text("gpucardid"),
		"gpu.0.gpu_card_name": profile.Text("gpucardname"), "disk_offering_id": "", "service_offering_details.%": "4",
	})
	w.Check("cloudstack_service_offering_fixed.router",
		acctest.Attributes{"system_vm_type": "domainrouter", "state": "Inactive"})

	generated := w.CheckImport(map[string]string{
		fixed: w.ID(fixed), constrained: name + "-constrained", unconstrained: " " + name + "-UNCONSTRAINED",
		older:                               w.ID(older),
		"cloudstack_service_offering.range": w.ID("cloudstack_service_offering.range"),
		"cloudstack_service_offering_fixed.router": name + "-router",
	})
	assert.Contains(t, generated, profile.ID())

	id := w.ID(fixed)
	w.Destroy()
	assert.Equal(t, "Inactive", serviceRow(cloud, id).Text("state"))
}

func TestAccServiceOfferingChangesInPlace(t *testing.T) {
	cloud := acctest.New(t)
	name, zone, domain := acctest.Name(), cloud.Zone().ID(), cloud.Domain().ID()
	child := cloud.Make("createDomain", "domain", api.Params{"name": acctest.Name(), "parentdomainid": domain}).ID()
	w := cloud.Workdir(fixedConfig(name, "purge_resources = true"))
	w.Apply()
	id := w.ID(fixed)
	change := func(name, more string, want acctest.Attributes) {
		t.Helper()
		w.Write(fixedConfig(name, more)).Apply()
		require.Equal(t, id, w.ID(fixed))
		cloud.Check(serviceRow(cloud, id), want)
	}

	// The server drops a domain whose ancestor is listed too.
	change(name+"-2", fmt.Sprintf("purge_resources = true\nhost_tags = \"a,b\"\ntags = \"x,y\"\nzone_ids = "+
		"[%q]\ndomain_ids = [%q, %q]", zone, domain, child),
		acctest.Attributes{
			"name": name + "-2", "displaytext": name + "-2", "hosttags": "a,b", "storagetags": "x,y", "zoneid": zone,
			"domainid": domain, "purgeresources": "true",
		})
	w.Write(fixedConfig(name+"-2", fmt.Sprintf(
		"purge_resources = true\nhost_tags = \" b, a\"\ndisk_offering { storage_tags = \"y, x\" }\nzone_ids = "+
			"[%q]\ndomain_ids = [%q, %q]", zone, child, domain)))
	w.NoChanges()
	change(name, "display_text = \"Text\"\ndisk_offering { storage_tags = \"z\" }",
		acctest.Attributes{"displaytext": "Text", "hosttags": "", "storagetags": "z", "zoneid": "", "domainid": "",
			"purgeresources": ""})
	change(name, "display_text = \"Text\"\ntags = \"w\"", acctest.Attributes{"storagetags": "w"})
	change(name, `display_text = ""`, acctest.Attributes{"displaytext": "", "storagetags": ""})
}

func TestAccServiceOfferingRepairsDrift(t *testing.T) {
	cloud := acctest.New(t)
	name, zone := acctest.Name(), cloud.Zone().ID()
	w := cloud.Workdir(fixedConfig(name, fmt.Sprintf("display_text = \"Text\"\nhost_tags = \"h\"\ntags = "+
		"\"s\"\npurge_resources = true\nzone_ids = [%q]", zone)))
	w.Apply()
	id := w.ID(fixed)
	want := acctest.Attributes{
		"name": name, "displaytext": "Text", "hosttags": "h", "storagetags": "s", "zoneid": zone,
		"purgeresources": "true", "state": "Active",
	}

	cloud.Do("updateServiceOffering", api.Params{"id": id, "name": name + "-x", "displaytext": "", "hosttags": "",
		"storagetags": "other", "zoneid": "all"})
	w.Apply()
	cloud.Check(serviceRow(cloud, id), want)

	cloud.Do("deleteServiceOffering", api.Params{"id": id})
	assert.Equal(t, acctest.Changes{fixed: "update"}, w.Plan())
	w.Apply()
	cloud.Check(serviceRow(cloud, id), want)

	// Deleting a domain really removes the offerings that are limited to it.
	domain := cloud.Domain().ID()
	cloud.Do("updateServiceOffering", api.Params{"id": id, "name": name, "domainid": domain})
	cloud.Do("deleteDomain", api.Params{"id": domain})
	assert.Equal(t, acctest.Changes{fixed: "create"}, w.Plan())
}

func TestAccServiceOfferingAsDomainAdmin(t *testing.T) {
	cloud := acctest.New(t)
	domain := cloud.Domain()
	child := cloud.Make("createDomain", "domain",
		api.Params{"name": acctest.Name(), "parentdomainid": domain.ID()}).ID()
	admin, _ := cloud.Account(domain, acctest.DomainAdmin)
	name, audience := acctest.Name(), fmt.Sprintf("domain_ids = [%q]", child)
	w := admin.Workdir(fixedConfig(name, audience))
	w.Apply()
	w.Write(fixedConfig(name+"-2", audience)).Apply()
	id := w.ID(fixed)
	w.CheckImport(map[string]string{fixed: name + "-2"})

	cloud.Do("updateServiceOffering", api.Params{"id": id, "name": name, "domainid": cloud.Domain().ID()})
	assert.Contains(t, w.Fails("plan"), "is not visible to this account")
	cloud.Do("updateServiceOffering", api.Params{"id": id, "name": name, "domainid": child})
	w.Destroy()
}

func TestAccServiceOfferingLeavesLinkedDiskOfferingAlone(t *testing.T) {
	cloud := acctest.New(t)
	name := acctest.Name()
	disk := cloud.Make("createDiskOffering", "diskoffering",
		api.Params{"name": name, "displaytext": name, "disksize": "10", "tags": "shared", "iopsreadrate": "9"})
	cloud.Later("deleteDiskOffering", api.Params{"id": disk.ID()})
	linked := func(name, more string) string {
		return fixedConfig(name, fmt.Sprintf("disk_offering_id = %q\n%s", disk.ID(), more))
	}
	const differing = `tags = "other"
encrypt_root = true
disk_hypervisor { iops_read_rate = 5 }
disk_offering {
  root_disk_size           = 7
  disk_offering_strictness = true
}`
	const refusal = "CloudStack ignores tags, encrypt_root, disk_offering.root_disk_size, " +
		"disk_hypervisor.iops_read_rate beside"
	w := cloud.Workdir(linked(name, differing))
	assert.Contains(t, w.Fails("plan"), refusal)
	same := strings.NewReplacer("other", "shared", "= 5", "= 9", "= 7", "= 10", "encrypt_root = true",
		"").Replace(differing)
	w.Write(linked(name, same)).Apply()
	id := w.ID(fixed)
	assert.Contains(t, w.Write(linked(name, differing)).Fails("plan"), refusal)
	w.Write(linked(name+"-2", same)).Apply()
	cloud.Check(serviceRow(cloud, id), acctest.Attributes{
		"name": name + "-2", "diskofferingid": disk.ID(), "storagetags": "shared", "diskofferingstrictness": "true",
	})
	assert.Contains(t, w.CheckImport(map[string]string{fixed: id}), disk.ID())
	assert.Equal(t, acctest.Changes{fixed: "replace"}, w.Write(fixedConfig(name+"-2", "")).Plan())

	other := cloud.Workdir(`
import {
  to = cloudstack_service_offering.o
  id = %q
}
resource "cloudstack_service_offering" "o" {
  name         = "%s-2"
  cpu_number   = 1
  cpu_speed    = 500
  memory       = 512
  storage_tags = "mine"
}`, id, name)
	assert.Contains(t, other.Fails("plan"), "belong to the disk offering")
}

func TestAccServiceOfferingImportExplainsMistakes(t *testing.T) {
	cloud := acctest.New(t)
	name := acctest.Name()
	first, second := makeService(cloud, api.Params{"name": name}), makeService(cloud, api.Params{"name": name})
	w := cloud.Workdir(fixedConfig(name, ""))

	assert.Contains(t, w.Fails("import", fixed, first.ID()),
		"Import it into a cloudstack_service_offering_unconstrained")
	ambiguous := w.Fails("import", fixed, name)
	assert.Contains(t, ambiguous, first.ID())
	assert.Contains(t, ambiguous, second.ID())
	// The server would take digits for a row number.
	assert.Contains(t, w.Fails("import", fixed, "1"), "The accepted forms are ID and NAME")
}

func TestAccGeneratedCodeRecreatesTheOffering(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	small := cloud.Named("listDiskOfferings", "diskoffering", "Small").ID()
	size := api.Params{"cpunumber": "1", "cpuspeed": "500", "memory": "512"}
	originals := map[string]acctest.Row{
		"full": makeService(cloud, size.With(api.Params{
			"name": name, "rootdisksize": "20", "zoneid": cloud.Zone().ID(), "domainid": cloud.Domain().ID(),
			"tags": "nvme", "provisioningtype": "fat", "iopsreadrate": "9", "isvolatile": "true", "networkrate": "0",
			"dynamicscalingenabled": "false", "purgeresources": "true", "deploymentplanner": "FirstFitPlanner",
			"customizediops": "false", "miniops": "1", "maxiops": "2", "externaldetails[0].plan": "big",
		})),
		"linked": makeService(cloud, size.With(api.Params{"name": name + "-linked", "diskofferingid": small})),
	}
	var imports strings.Builder
	for key, row := range originals {
		fmt.Fprintf(&imports, "import {\nto = cloudstack_service_offering.%s\nid = %q\n}\n", key, row.ID())
	}
	source := cloud.Workdir(imports.String())
	assert.Empty(t, source.Plan("-generate-config-out=generated.tf"))
	w := cloud.Workdir(acctest.ReadFile(t, source.Dir, "generated.tf"))
	w.Apply()
	for key, original := range originals {
		made := serviceRow(cloud, w.ID("cloudstack_service_offering."+key))
		own := []string{"id", "created"}
		if key == "full" {
			own = append(own, "diskofferingid")
		}
		for _, field := range own {
			made[field] = original[field]
		}
		assert.Equal(t, original, made)
	}

	t.Log("a configuration without these arguments leaves them as they are")
	id := w.ID("cloudstack_service_offering.full")
	assert.Contains(t, w.Write(`resource "cloudstack_service_offering" "full" {
  name         = "%s-2"
  cpu_number   = 1
  cpu_speed    = 500
  memory       = 512
  storage_tags = "nvme"
}`, name).Apply(), "0 added, 1 changed, 1 destroyed")
	cloud.Check(serviceRow(cloud, id), acctest.Attributes{"zoneid": cloud.Zone().ID(), "purgeresources": "true"})
}

func TestAccPlanCountsWhatStaysOnAnOffering(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	diskOffering := fmt.Sprintf("resource \"cloudstack_disk_offering\" \"o\" {\nname = %q\ndisk_size = 1\n}", name)
	w := cloud.Workdir(fixedConfig(name, "") + diskOffering)
	w.Must("apply", "-auto-approve")
	assert.NotContains(t, w.Must("plan", "-destroy"), "on the old offering")

	tenant, project := cloud.Tenant()
	offering := api.Params{"serviceofferingid": w.ID(fixed)}
	tenant.Instance(tenant.Network(api.Params{"projectid": project.ID()}), offering)
	tenant.Instance(tenant.Network(nil),
		offering.With(api.Params{"diskofferingid": w.ID("cloudstack_disk_offering.o")}))
	assert.NotContains(t, w.Write(fixedConfig(name+"-2", "")+diskOffering).Must("plan"), "on the old offering")
	output := w.Write(fixedConfig(name, "is_volatile = true")).Must("plan")
	assert.Contains(t, output, fmt.Sprintf("2 instances stay on the old offering %q, unless this plan moves", name))
	assert.Contains(t, output, fmt.Sprintf("1 volume stays on the old offering %q", name))
}
