package offering_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// oddities are legal ways to make an offering that a careless provider could not write down again.
func oddities(zone, domain, disk, profile string) []api.Params {
	return []api.Params{
		{"displaytext": `  "quoted" ${not} %{a} \ template  `},
		{"displaytext": "two\r\nlines\n"},
		{"displaytext": `{"looks": "like JSON"}`, "serviceofferingdetails[0].list": "[1, 2]"},
		{"displaytext": `[1, "also JSON"]`},
		{"displaytext": "Größe ~ 図"},
		{"hosttags": " b , a,,a,"},
		{"tags": ""},
		{"tags": "NVMe, fast"},
		{"networkrate": "0"},
		{"networkrate": "25000", "deploymentplanner": "FirstFitPlanner"},
		{"zoneid": zone, "domainid": domain},
		{"diskofferingid": disk, "diskofferingstrictness": "true"},
		{"vgpuprofileid": profile},
		{"vgpuprofileid": profile, "gpucount": "8", "gpudisplay": "true"},
		{"gpucount": "2", "gpudisplay": "true"},
		{"storagetype": "LOCAL", "provisioningtype": "fat", "cachemode": "none"},
		{"rootdisksize": "1", "encryptroot": "true", "purgeresources": "true"},
		{"customizediops": "false", "hypervisorsnapshotreserve": "0"},
		{"customizediops": "true"},
		{"customizediops": "false", "miniops": "1", "maxiops": "1"},
		{"bytesreadratemax": "9000000000", "iopswriterate": "9", "iopswriteratemax": "3"},
		{"serviceofferingdetails[0].pciDevice": "Group of GPUs", "serviceofferingdetails[1].vgpuType": "GRID K120Q"},
		{
			"serviceofferingdetails[0].empty": "", "serviceofferingdetails[1].dotted.key": "a=b&c",
			"externaldetails[0].plan": "big",
		},
		{"dynamicscalingenabled": "false", "isvolatile": "true", "limitcpuuse": "true"},
	}
}

var sizes = []api.Params{
	{"cpunumber": "1", "cpuspeed": "0", "memory": "32"},
	{"cpunumber": "64", "cpuspeed": "3000", "memory": "1048576", "mincpunumber": "2"},
	{"cpuspeed": "500", "mincpunumber": "1", "maxcpunumber": "8", "minmemory": "512", "maxmemory": "8192"},
	{"cpuspeed": "500", "mincpunumber": "8", "maxcpunumber": "2", "minmemory": "1024", "maxmemory": "16"},
	{},
}

func TestAccGuideAdoptsEveryOffering(t *testing.T) {
	const count = 50
	cloud := acctest.New(t)
	profile, _ := anyProfiles(t, cloud)
	prefix := acctest.Name()
	disk := cloud.Make("createDiskOffering", "diskoffering",
		api.Params{"name": prefix, "displaytext": prefix, "disksize": "10", "tags": "shared"})
	cloud.Later("deleteDiskOffering", api.Params{"id": disk.ID()})
	odd := oddities(cloud.Zone().ID(), cloud.Domain().ID(), disk.ID(), profile.ID())
	random := rand.New(rand.NewPCG(4, 23)) //nolint:gosec // Seeded on purpose.
	for i := range count {
		name := fmt.Sprintf("%s %d/Ü ", prefix, i%20) // Some repeat.
		made := makeService(cloud,
			odd[random.IntN(len(odd))].With(odd[i%len(odd)]).With(sizes[i%len(sizes)]).With(api.Params{"name": name}))
		if i == 0 {
			cloud.Do("updateServiceOffering", api.Params{"id": made.ID(), "name": name, "displaytext": ""})
		}
	}

	// The filter keeps the test to its own offerings on a cloud that others use.
	w := cloud.Workdir(strings.Replace(acctest.ReadFile(t,
		"../../../../website/examples/guides/adopting-a-cloud/main.tf"),
		`"all" {}`, fmt.Sprintf("\"all\" {\nfilter {\nname = \"name\"\nvalue = %q\n}\n}", prefix), 1))
	w.Must("apply", "-auto-approve")
	w.WriteFile("imports.tf", w.State()["output"]["imports"])
	require.Contains(t, w.Must("plan", "-generate-config-out=offerings.tf"),
		fmt.Sprintf("%d to import, 0 to add, 0 to change, 0 to destroy", count))
	assert.Contains(t, w.Apply(), fmt.Sprintf("%d imported, 0 added, 0 changed, 0 destroyed", count))
}
