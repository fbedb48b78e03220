package offering_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const disk = "cloudstack_disk_offering.d"

func diskConfig(label, name, body string) string {
	return fmt.Sprintf("resource \"cloudstack_disk_offering\" %q {\n  name = %q\n%s\n}\n", label, name, body)
}

func diskRow(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listDiskOfferings", "diskoffering", api.Params{"id": id, "state": "all"})
}

func TestAccDiskOfferingSendsAndImportsEveryArgument(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	zone, domain := cloud.Zone().ID(), cloud.Domain().ID()
	want := acctest.Attributes{
		"name": name, "displaytext": "50% & more: é", "disksize": "7", "iscustomized": "false",
		"disksizestrictness": "true", "encrypt": "true",
		"tags": "b,a", "cacheMode": "writeback", "storagetype": "local", "provisioningtype": "fat",
		"displayoffering": "false",
		"miniops":         "10", "maxiops": "20", "hypervisorsnapshotreserve": "30", "zoneid": zone, "domainid": domain,
		"details.tier": "a=b c",
	}
	var rates strings.Builder
	for i, rate := range []string{"Bytes_Read", "Bytes_Write", "Iops_Read", "Iops_Write"} {
		for j, suffix := range []string{"_Rate", "_Rate_Max", "_Rate_Max_Length"} {
			value := strconv.Itoa(100*(i+1) + j)
			fmt.Fprintf(&rates, "%s = %s\n", strings.ToLower(rate+suffix), value)
			want["disk"+strings.ReplaceAll(rate+suffix, "_", "")] = value
		}
	}
	w := cloud.Workdir("").Write(diskConfig("d", name, rates.String()+fmt.Sprintf(`
  display_text                = "50%% & more: é"
  disk_size                   = 7
  disk_size_strictness        = true
  encrypt                     = true
  tags                        = "b, a,"
  cache_mode                  = "WriteBack"
  storage_type                = "LOCAL"
  provisioning_type           = "Fat"
  display_offering            = false
  min_iops                    = 10
  max_iops                    = 20
  hypervisor_snapshot_reserve = 30
  zone_ids                    = [%q]
  domain_ids                  = [%q]
  details                     = { tier = "a=b c", list = "[1, 2]" }`, zone, domain)) +
		diskConfig("custom", name+"-custom", "customized = true\ncustomized_iops = true") +
		diskConfig("off", name+"-off", "disk_size = 1\ndisplay_text = \"\"\nstate = \"inactive\"") + `
data "cloudstack_disk_offering" "d" {
  name    = cloudstack_disk_offering.d.name
  zone_id = one(cloudstack_disk_offering.d.zone_ids)
}`)
	w.Apply()
	const custom, off = "cloudstack_disk_offering.custom", "cloudstack_disk_offering.off"
	cloud.Check(diskRow(cloud, w.ID(disk)), want)
	cloud.Check(diskRow(cloud, w.ID(custom)), acctest.Attributes{
		"displaytext": name + "-custom", "iscustomized": "true", "iscustomizediops": "true", "storagetype": "shared",
		"displayoffering": "true",
	})
	cloud.Check(diskRow(cloud, w.ID(off)), acctest.Attributes{"displaytext": "", "state": "Inactive"})
	w.Check("data."+disk, acctest.Attributes{"id": w.ID(disk), "disk_size": "7", "tags": "b,a",
		"iops_write_rate_max": "401", "details.%": "2"})
	w.CheckImport(map[string]string{disk: name, custom: w.ID(custom), off: name + "-off"})

	id := w.ID(disk)
	w.Destroy()
	cloud.Check(diskRow(cloud, id), acctest.Attributes{"state": "Inactive"})
}

func TestAccDiskOfferingChangesInPlace(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	domain := cloud.Domain().ID()
	w := cloud.Workdir(diskConfig("d", name, "disk_size = 1"))
	w.Must("apply", "-auto-approve")
	id := w.ID(disk)
	w.Write(diskConfig("d", name+"-2", fmt.Sprintf(`
  disk_size        = 1
  display_text     = "text"
  tags             = "ssd"
  cache_mode       = "None"
  display_offering = false
  iops_read_rate   = 5
  zone_ids         = [%q]
  domain_ids       = [%q]`, cloud.Zone().ID(), domain))).Apply()
	cloud.Check(diskRow(cloud, id), acctest.Attributes{
		"name": name + "-2", "displaytext": "text", "tags": "ssd", "cacheMode": "none", "displayoffering": "false",
		"diskIopsReadRate": "5",
		"zoneid":           cloud.Zone().ID(), "domainid": domain,
	})

	// What can be cleared is, and so is what was done outside, a delete included.
	cloud.Do("updateDiskOffering",
		api.Params{"id": id, "name": name + "-edited", "iopsreadrate": "9", "cachemode": "writeback"})
	cloud.Do("deleteDiskOffering", api.Params{"id": id})
	w.Write(diskConfig("d", name, "disk_size = 1\ncache_mode = \"none\"\niops_read_rate = 5")).Apply()
	cloud.Check(diskRow(cloud, id), acctest.Attributes{
		"name": name, "displaytext": name, "tags": "", "cacheMode": "none", "displayoffering": "true",
		"diskIopsReadRate": "5",
		"zoneid":           "", "domainid": "", "state": "Active",
	})
}

func TestAccDiskOfferingIsReplacedForWhatCannotChange(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	var before, after string
	want := acctest.Changes{}
	for label, bodies := range map[string][2]string{
		"rate":   {"disk_size = 1\nbytes_write_rate = 5", "disk_size = 1"},
		"zero":   {"disk_size = 1\nbytes_write_rate = 5", "disk_size = 1\nbytes_write_rate = 0"},
		"cache":  {"disk_size = 1\ncache_mode = \"none\"", "disk_size = 1"},
		"size":   {"disk_size = 1", "disk_size = 2"},
		"custom": {"disk_size = 1", "customized = true"},
		"fixed":  {"customized = true", "disk_size = 1"},
		"shared": {"disk_size = 1\nstorage_type = \"local\"", "disk_size = 1"},
		"tags":   {"disk_size = 1", fmt.Sprintf("disk_size = 1\ntags = %q", strings.Repeat("t", 256))},
	} {
		before, after = before+diskConfig(label, label, bodies[0]), after+diskConfig(label, label, bodies[1])
		want["cloudstack_disk_offering."+label] = "replace"
	}
	w := cloud.Workdir(before)
	w.Must("apply", "-auto-approve")
	assert.Equal(t, want, w.Write(after).Plan())
	w.Apply()
}

func TestAccDiskOfferingContradictionsFailThePlan(t *testing.T) {
	mistakes := map[string]string{
		"":                                 "a disk offering needs a size",
		"disk_size = 1\ncustomized = true": "disk_size fixes the size, but customized = true",
		"disk_size = 1\nmin_iops = 1":      "min_iops needs max_iops too",
		"disk_size = 1\nmin_iops = 3\nmax_iops = 2":                         "min_iops (3) is above max_iops (2)",
		"disk_size = 1\nmin_iops = 1\nmax_iops = 2\ncustomized_iops = true": "min_iops and max_iops fix the IOPS",
		"disk_size = 1\niops_read_rate = 9\niops_read_rate_max = 8": "iops_read_rate (9) is above " +
			"iops_read_rate_max (8)",
	}
	var config strings.Builder
	for body := range mistakes {
		config.WriteString(diskConfig(acctest.Name(), "x", body))
	}
	w := acctest.New(t).Workdir(config.String())
	output := w.Fails("plan")
	for _, message := range mistakes {
		assert.Contains(t, output, message)
	}
	output = w.Write(diskConfig("d", "x", "disk_size = -1\ndetails = { zoneid = 1, \"a b\" = 1 }")).Fails("validate")
	for _, message := range []string{"disk_size must be at least 1", `"zoneid" is one that CloudStack keeps`,
		`"a b" needs a key of only`} {
		assert.Contains(t, output, message)
	}
}

func TestAccDiskOfferingForTenants(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	domain := cloud.Domain()
	child := cloud.Make("createDomain", "domain", api.Params{"name": acctest.Name(), "parentdomainid": domain.ID()})
	admin, _ := cloud.Account(domain, acctest.DomainAdmin)
	w := admin.Workdir(diskConfig("d", name, fmt.Sprintf("disk_size = 1\ndomain_ids = [%q]", child.ID())))
	w.Apply()
	w.Write(diskConfig("d", name,
		fmt.Sprintf("disk_size = 1\ndisplay_text = \"ours\"\ndomain_ids = [%q]", child.ID()))).Apply()

	w.CheckImport(map[string]string{disk: name})

	id := w.ID(disk)
	cloud.Do("updateDiskOffering", api.Params{"id": id, "name": name, "domainid": cloud.Domain().ID()})
	output, _ := w.Run("plan")
	assert.Contains(t, output, "is not visible to this account")
	cloud.Do("updateDiskOffering", api.Params{"id": id, "name": name, "domainid": child.ID()})

	user, _ := cloud.Account(child, acctest.PlainUser)
	seen := user.Workdir(`data "cloudstack_disk_offering" "d" { name = %q }`, name)
	seen.Must("apply", "-auto-approve")
	seen.Check("data."+disk, acctest.Attributes{"id": w.ID(disk), "display_text": "ours"})
	seen.Destroy()
	w.Destroy()
	assert.Contains(t, seen.Fails("plan"), "found no disk offering")
}

func TestAccDiskOfferingSurvivesALostReplyAndItsDomain(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	twin, domain := cloud.Make("createDiskOffering", "diskoffering", api.Params{"name": "twin", "disksize": "1"}),
		cloud.Domain()
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.CutOff, Command: "createDiskOffering"})
	w := cloud.Workdir(diskConfig("d", "twin", fmt.Sprintf("disk_size = 1\ndomain_ids = [%q]", domain.ID())))
	w.Apply()
	assert.NotEqual(t, twin.ID(), w.ID(disk))
	assert.Len(t, cloud.List("listDiskOfferings", "diskoffering", api.Params{"name": "twin"}), 2)

	cloud.Do("deleteDomain", api.Params{"id": domain.ID()})
	assert.Equal(t, acctest.Changes{disk: "create"}, w.Plan())
	w.Destroy("-refresh=false")
}

// The official provider swapped a disk offering's name and display text, and never read them back.
func TestAccOfficialDiskOfferingIsRepairedInPlace(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	swapped := cloud.Make("createDiskOffering", "diskoffering",
		api.Params{"name": "st5 ten gigabytes", "displaytext": "st5-data", "disksize": "10"})
	w := cloud.Official("../../../testdata/official/v0.5.0/offerings",
		"ebff4f4c-61d2-424e-8ada-e44619d863b5", swapped.ID(),
		"e0f404f5-b3b3-4dc9-8f76-961197a11498",
		makeService(cloud, api.Params{"name": "st5-few", "displaytext": "Sized at deployment"}).ID(),
		"e4472522-4d1b-4536-9ebf-457edb4c3034", makeService(cloud, api.Params{
			"name": "st5-sized", "displaytext": "Two cores", "cpunumber": "2", "cpuspeed": "500", "memory": "1024",
		}).ID(),
		"7959151b-04bd-4379-8298-3b3f2d9b9076", makeService(cloud, api.Params{
			"name": "st5-many", "displaytext": "Tagged hosts", "cpunumber": "4", "cpuspeed": "1000", "memory": "4096",
			"hosttags": "gpu,fast", "limitcpuuse": "true", "offerha": "true", "storagetype": "shared",
		}).ID())
	cloud.Sim.ResetRequests()
	w.NoChanges("-refresh=false")
	assert.Equal(t, acctest.Changes{"cloudstack_disk_offering.data": "update"}, w.Plan())
	w.Apply()
	assert.Equal(t, []string{"updateDiskOffering"}, cloud.Writes())
	cloud.Check(diskRow(cloud, swapped.ID()),
		acctest.Attributes{"name": "st5-data", "displaytext": "st5 ten gigabytes", "displayoffering": "true"})
}

func TestAccDiskOfferingKeepsWhatWasSetByHand(t *testing.T) {
	cloud := acctest.New(t)
	const config = "resource \"cloudstack_disk_offering\" \"o\" {\nname = %q\ndisk_size = 1\n%s\n}"
	name := acctest.Name()
	w := cloud.Workdir(config, name, "")
	w.Must("apply", "-auto-approve")
	cloud.Do("updateDiskOffering", api.Params{
		"id": w.ID("cloudstack_disk_offering.o"), "name": name, "cachemode": "none", "iopsreadrate": "9",
	})
	assert.Contains(t, w.NoChanges(), `It has iops_read_rate = 9, cache_mode = "none"`)
	assert.Contains(t, w.Write(config, name, "iops_read_rate = 9").Apply(), "0 added, 1 changed, 0 destroyed")
}
