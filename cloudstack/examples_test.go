package cloudstack_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const examples = "../website/examples"

// The harness adds a missing terraform block, but a reader who copies a guide would get another provider or none.
func TestEveryGuideNamesTheProvider(t *testing.T) {
	guides, err := os.ReadDir(filepath.Join(examples, "guides"))
	require.NoError(t, err)
	for _, guide := range guides {
		files, err := filepath.Glob(filepath.Join(examples, "guides", guide.Name(), "*.tf"))
		require.NoError(t, err)
		var config strings.Builder
		for _, file := range files {
			config.WriteString(acctest.ReadFile(t, file))
		}
		assert.Equal(t, 1, strings.Count(config.String(), strings.TrimSpace(acctest.RequiredProviders)), guide.Name())
	}
}

// The examples use the names of the simulator's inventory, and fixed names of their own.
func TestAccExamples(t *testing.T) {
	t.Parallel()
	var files []string
	for _, pattern := range []string{
		"provider/provider.tf", "resources/*/resource.tf", "data-sources/*/data-source.tf",
	} {
		found, err := filepath.Glob(filepath.Join(examples, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, found, pattern)
		files = append(files, found...)
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(strings.TrimPrefix(filepath.ToSlash(dir), examples+"/"), func(t *testing.T) {
			cloud, config := acctest.Simulated(t, simulator.Options{}), acctest.ReadFile(t, file)
			if strings.Contains(config, acctest.ExampleDualStackOffering) {
				cloud.DualStackOffering(acctest.ExampleDualStackOffering)
			}
			w := cloud.Workdir(config)
			if strings.Contains(acctest.ReadFile(t, file), `variable "private_key"`) {
				w.UseCertificate()
			}
			w.Apply()
			assert.NotEmpty(t, w.State())
			w.Destroy()
		})
	}
}

func TestAccGPUOfferingScenario(t *testing.T) {
	cloud := acctest.New(t).NeedGPUs()
	if len(cloud.List("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-4q"})) == 0 {
		t.Skip("the scenario needs the simulator hypervisor's GPUs")
	}
	disk := cloud.Make("createDiskOffering", "diskoffering",
		api.Params{"name": acctest.Name(), "disksize": "20", "tags": "nvme"}).ID()
	cloud.Later("deleteDiskOffering", api.Params{"id": disk})
	w := cloud.Workdir(acctest.ReadFile(t, "testdata/scenarios/gpu-offering/main.tf"))
	training := func() acctest.Row {
		id := w.State()["output"]["offering_ids.training"]
		return cloud.One("listServiceOfferings", "serviceoffering", api.Params{"id": id})
	}
	w.Apply()
	w.Check("output", acctest.Attributes{"a100_video_ram": "40960"})
	cloud.Check(training(), acctest.Attributes{
		"gpucardname": "NVIDIA Corporation GA100 [A100 PCIe 40GB]", "vgpuprofilename": "passthrough",
		"gpucount": "2", "storagetags": "nvme",
	})

	// The server takes the storage tags from the disk offering, so that must have those of the scenario.
	untagged := cloud.Named("listDiskOfferings", "diskoffering", "Medium").ID()
	assert.Contains(t, w.Fails("plan", "-var=disk_offering_id="+untagged), "ignores tags beside disk_offering_id")
	zone := cloud.Zone().ID()
	w.Apply(`-var=zone_ids=["`+zone+`"]`, "-var=disk_offering_id="+disk)
	cloud.Check(training(), acctest.Attributes{"zoneid": zone, "diskofferingid": disk, "storagetags": "nvme"})

	w.Destroy()
	assert.Empty(t, cloud.List("listServiceOfferings", "serviceoffering", api.Params{"keyword": "gpu.a100."}))
}
