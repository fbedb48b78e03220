package offering_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// mistake is the body of an offering of some type, and what must be said of it.
type mistake struct{ suffix, body, message string }

func refusesAll(t *testing.T, command string, mistakes []mistake) {
	t.Helper()
	var config strings.Builder
	for i, m := range mistakes {
		fmt.Fprintf(&config, "resource \"cloudstack_service_offering%s\" \"o%d\" {\nname = \"x\"\n%s\n}\n", m.suffix, i,
			m.body)
	}
	output := acctest.New(t).Workdir(config.String()).Fails(command)
	for _, m := range mistakes {
		assert.Contains(t, output, m.message)
	}
}

func TestAccServiceOfferingBadValuesFailValidation(t *testing.T) {
	const u = "_unconstrained"
	refusesAll(t, "validate", []mistake{
		{
			u, gpuBlock("passthrough", ""),
			`gpu.vgpu_profile_id must be a UUID, not "passthrough". ` +
				`Look the profile up with the cloudstack_vgpu_profile data source`,
		},
		{u, gpuBlock("", ""), "gpu.vgpu_profile_id must not be empty"},
		{u, gpuBlock(noSuchID, "count = 0"), "gpu.count must be at least 1, not 0"},
		{u, gpuBlock(noSuchID, "count = -1"), "gpu.count must be at least 1, not -1"},
		{u, `zone_ids = ["Zone 1"]`, `zone_ids must be a UUID, not "Zone 1"`},
		{
			u, `disk_offering_id = "AAAAAAAA-0000-4000-8000-000000000001"`,
			`write "aaaaaaaa-0000-4000-8000-000000000001"`,
		},
		{u, `display_text = "a\tb"`, "display_text holds a tab"},
		{u, fmt.Sprintf("host_tags = %q", strings.Repeat("x", 256)), "host_tags has 256 characters"},
		{
			u, fmt.Sprintf("service_offering_details = { k = %q }", strings.Repeat("x", 300)),
			`entry "k" has 300 characters`,
		},
		{
			u, `service_offering_details = { k = "🚀" }`,
			`entry "k" holds '🚀', a character that CloudStack's database cannot store there`,
		},
		{u, `tags = "🚀"`, "tags holds '🚀'"},
		{u, `external_details = { "a[0]" = "x" }`, "needs a key of only letters"},
		{u, `disk_offering { provisioning_type = "thick" }`, "must be one of thin, sparse, fat"},
		{"_fixed", "cpu_number = 1\ncpu_speed = 1\nmemory = 31", "memory must be at least 32"},
	})
}

func TestAccServiceOfferingContradictionsFailThePlan(t *testing.T) {
	const u = "_unconstrained"
	refusesAll(t, "plan", []mistake{
		{
			"_constrained", "cpu_speed = 1\nmin_cpu_number = 4\nmax_cpu_number = 2\nmin_memory = 64\nmax_memory = 64",
			"min_cpu_number (4) is above max_cpu_number (2)",
		},
		{
			"_constrained", "cpu_speed = 1\nmin_cpu_number = 1\nmax_cpu_number = 1\nmin_memory = 99\nmax_memory = 64",
			"min_memory (99) is above max_memory (64)",
		},
		{
			u, "offer_ha = true\ndisk_offering { storage_type = \"Local\" }",
			"offer_ha needs shared storage, but disk_offering.storage_type is local",
		},
		{u, "disk_storage { max_iops = 5 }", "disk_storage.max_iops needs disk_storage.min_iops too"},
		{
			u, "disk_hypervisor {\niops_read_rate = 9\niops_read_rate_max = 8\n}",
			"disk_hypervisor.iops_read_rate (9) is above",
		},
		{u, "tags = \"a\"\ndisk_offering { storage_tags = \"b\" }", "are one setting, but differ"},
		{u, "lease_duration = 3", "lease_duration needs lease_expiry_action too"},
		{u, `system_vm_type = "consoleproxy"`, "no effect without is_system"},
		{
			u, "is_system = true\nsystem_vm_type = \"ConsoleProxy\"\nnetwork_rate = 0",
			"only a domainrouter can have network_rate",
		},
		{u, `service_offering_details = { zoneid = "1" }`, "in which CloudStack keeps zone_ids. Use that argument"},
		{"", "offer_ha = true\nstorage_type = \"local\"", "but storage_type is local"},
		{u, "disk_storage {\ncustomized_iops = true\nmin_iops = 1\nmax_iops = 2\n}", "leaves them to each disk"},
		{"", "cpu_number = 1\ncpu_speed = 1\nmemory = 64\nmax_memory = 99", "CloudStack ignores max_memory"},
		{"", "cpu_number = 1", "cpu_number and memory make a fixed size"},
		{"", "cpu_number = 1\nmemory = 64", "needs cpu_number, cpu_speed and memory"},
		{"", "cpu_speed = 500", "Set all five, or none"},
		{"", `service_offering_details = { pciDevice = "x" }`, "needs both pciDevice and vgpuType"},
	})
}

func TestAccServiceOfferingTellsLeftOutFromWritten(t *testing.T) {
	const config = `
resource "cloudstack_service_offering_unconstrained" "removed" {
  name         = "%[1]s"
  network_rate = %[2]s
}
resource "cloudstack_service_offering_unconstrained" "added" {
  name         = "%[1]s"
  network_rate = %[3]s
}
resource "cloudstack_service_offering_unconstrained" "system" {
  name           = "%[1]s"
  is_system      = true
  system_vm_type = %[4]s
  state          = "Inactive"
}
resource "cloudstack_service_offering_unconstrained" "block" {
  name = "%[1]s"
  %[5]s
}
resource "cloudstack_service_offering" "bounds_as_details" {
  name                     = "%[1]s"
  service_offering_details = { mincpunumber = 1, maxcpunumber = 2, minmemory = 64, maxmemory = 128 }
}`
	const prefix = "cloudstack_service_offering_unconstrained."
	cloud, name := acctest.New(t), acctest.Name()
	w := cloud.Workdir(config, name, "0", "null", `"consoleproxy"`,
		"disk_offering {\nstorage_tags = \"a\"\nroot_disk_size = 3\n}")
	w.Must("apply", "-auto-approve")
	assert.Contains(t, w.Write(config, name, "null", "0", "null", "").Apply(), "3 added, 1 changed, 3 destroyed")
	cloud.Check(serviceRow(cloud, w.ID(prefix+"removed")), acctest.Attributes{"networkrate": ""})
	cloud.Check(serviceRow(cloud, w.ID(prefix+"added")), acctest.Attributes{"networkrate": "0"})
	cloud.Check(serviceRow(cloud, w.ID(prefix+"block")), acctest.Attributes{"storagetags": "", "rootdisksize": "3"})
	w.Check(prefix+"system", acctest.Attributes{"system_vm_type": "domainrouter"})
}

func TestAccServiceOfferingLeases(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(fixedConfig("lease", "lease_duration = 30\nlease_expiry_action = \"stop\""))
	assert.Contains(t, w.Fails("plan"), "leases are off on this cloud")

	cloud.Do("updateConfiguration", api.Params{"name": "instance.lease.enabled", "value": "true"})
	w.Must("apply", "-auto-approve")
	assert.NotContains(t, w.NoChanges(), "ignored")
	cloud.Check(serviceRow(cloud, w.ID(fixed)), acctest.Attributes{"leaseduration": "30", "leaseexpiryaction": "STOP"})
	w.CheckImport(map[string]string{fixed: "lease"})
	assert.Equal(t, acctest.Changes{fixed: "replace"}, w.Write(fixedConfig("lease", "")).Plan())
}

func TestAccServiceOfferingTakesValuesThatAreUnknownAtPlanTime(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	profile, _ := anyProfiles(t, cloud)
	disk := cloud.One("listDiskOfferings", "diskoffering", api.Params{"name": "Small"})
	config := `
resource "terraform_data" "v" { input = { profile = %q, disk = %q, tags = %q, number = 2, rate = 7 } }
locals { v = terraform_data.v.output }
resource "cloudstack_service_offering_unconstrained" "o" {
  name      = "late"
  tags      = local.v.tags
  host_tags = local.v.tags
  gpu {
    vgpu_profile_id = %[1]q
  }
}
resource "cloudstack_service_offering_constrained" "o" {
  name             = "late-linked"
  cpu_speed        = 500
  min_cpu_number   = 1
  max_cpu_number   = local.v.number
  min_memory       = 512
  max_memory       = 512
  disk_offering_id = local.v.disk
  gpu {
    vgpu_profile_id = local.v.profile
    count           = local.v.number
  }
}`
	w := cloud.Workdir(config, profile.ID(), disk.ID(), "a")
	w.Apply()
	cloud.Check(serviceRow(cloud, w.ID(constrained)),
		acctest.Attributes{"gpucount": "2", "diskofferingid": disk.ID(), "storagetags": ""})
	id := w.ID(unconstrained)
	w.Write(config, profile.ID(), disk.ID(), "b").Apply()
	cloud.Check(serviceRow(cloud, id), acctest.Attributes{"hosttags": "b", "storagetags": "b", "state": "Active"})
}
