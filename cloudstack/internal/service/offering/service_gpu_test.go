package offering_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const noSuchID = "00000000-0000-4000-8000-000000000001"

func gpuBlock(profileID, more string) string {
	return fmt.Sprintf("gpu {\nvgpu_profile_id = %q\n%s\n}", profileID, more)
}

func TestAccServiceOfferingIsReplacedForAnyGPUChange(t *testing.T) {
	cloud := acctest.New(t)
	one, two := anyProfiles(t, cloud)
	name := acctest.Name()
	w := cloud.Workdir(fixedConfig(name, ""))
	w.Apply()
	plain := w.ID(fixed)
	w.Write(fixedConfig(name, gpuBlock(one.ID(), ""))).Apply()
	assert.Equal(t, "Inactive", serviceRow(cloud, plain).Text("state"))
	assert.Equal(t, one.ID(), serviceRow(cloud, w.ID(fixed)).Text("vgpuprofileid"))

	for _, block := range []string{"", gpuBlock(two.ID(), ""), gpuBlock(one.ID(), "count = 2"),
		gpuBlock(one.ID(), "display = true")} {
		assert.Equal(t, acctest.Changes{fixed: "replace"}, w.Write(fixedConfig(name, block)).Plan(), block)
	}
	w.Write(fixedConfig(name, gpuBlock(one.ID(), "count = 1\ndisplay = false"))).NoChanges()

	// The state claims a GPU that the offering does not have.
	w.WriteFile("terraform.tfstate",
		strings.ReplaceAll(w.StateText(), one.ID(), two.ID()))
	assert.Equal(t, acctest.Changes{fixed: "replace"}, w.Write(fixedConfig(name, gpuBlock(two.ID(), ""))).Plan())

	assert.Contains(t, w.Write(fixedConfig(name, gpuBlock(noSuchID, ""))).Fails("plan"),
		"there is no vGPU profile with ID "+noSuchID)
	w.Write(fixedConfig(name, ""))
}

func TestAccServiceOfferingOnAnOldServer(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.18.1.0"})
	w := cloud.Workdir(fixedConfig("old", gpuBlock(noSuchID, "")+`
state            = "inactive"
purge_resources  = true
external_details = { plan = "big" }
lease_duration   = 3
disk_offering { cache_mode = "hypervisor_default" }`))
	output := w.Fails("plan")
	for subject, release := range map[string]string{
		"state = Inactive": "4.19.1", "purge_resources": "4.20", "gpu": "4.21", "external_details": "4.21",
		"lease_duration": "4.21", "cache_mode = hypervisor_default": "4.22",
	} {
		assert.Contains(t, output, subject+" needs CloudStack "+release+" or later")
	}

	w.Write(fixedConfig("old", "tags = \"a\"\nstate = \"Active\"")).Apply()
	w.Write(fixedConfig("old", `tags = "b"`)).Apply()
	w.CheckImport(map[string]string{fixed: "old"})
	cloud.Do("deleteServiceOffering", api.Params{"id": w.ID(fixed)})
	assert.Equal(t, acctest.Changes{fixed: "create"}, w.Plan(), "this release cannot bring a deleted offering back")
}

func TestAccTenantFindsGPUOffering(t *testing.T) {
	cloud := acctest.New(t)
	profile, _ := anyProfiles(t, cloud)
	name := acctest.Name()
	makeService(cloud, api.Params{"name": name + "-none"})
	makeService(cloud, api.Params{"name": name + "-one", "vgpuprofileid": profile.ID()})
	two := makeService(cloud, api.Params{"name": name + "-two", "vgpuprofileid": profile.ID(), "gpucount": "2",
		"cpunumber": "2", "cpuspeed": "500", "memory": "512"})
	tenant, _ := cloud.Tenant()
	w := tenant.Workdir(`
data "cloudstack_service_offering" "o" {
  gpu_card_name = %[2]q
  gpu_count     = 2
  zone_id       = %[4]q
  filter {
    name  = "display_text"
    value = %[1]q
  }
}
data "cloudstack_service_offerings" "gpu" {
  filter {
    name  = "name"
    value = "^%[1]s"
  }
  filter {
    name  = "gpu.vgpu_profile_id"
    value = %[3]q
  }
}`, name, profile.Text("gpucardname"), profile.ID(), cloud.Zone().ID())
	w.Apply()
	w.Check("data.cloudstack_service_offering.o", acctest.Attributes{
		"id": two.ID(), "kind": "fixed", "cpu_number": "2", "gpu.0.count": "2",
		"gpu.0.vgpu_profile_name": profile.Text("name"),
	})
	w.Check("data.cloudstack_service_offerings.gpu", acctest.Attributes{
		"ids.#": "2", "service_offerings.0.name": name + "-one", "service_offerings.0.kind": "unconstrained",
		"service_offerings.1.id": two.ID(),
	})
}

func TestAccLostCreateLeavesANamesakeWithAnotherGPUAlone(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	ours, theirs := anyProfiles(t, cloud)
	w := cloud.Workdir(fixedConfig("twin", gpuBlock(ours.ID(), "")))
	w.Through(func(out http.ResponseWriter, in *http.Request) {
		if in.URL.Query().Get("command") != "createServiceOffering" {
			cloud.Sim.ServeHTTP(out, in)
			return
		}
		_, err := cloud.Try("createServiceOffering", api.Params{"name": "twin", "cpunumber": "1", "cpuspeed": "500",
			"memory": "512", "vgpuprofileid": theirs.ID()})
		assert.NoError(t, err)
		out.WriteHeader(http.StatusBadGateway)
	})
	w.Env = append(w.Env, "CLOUDSTACK_HTTP_GET_ONLY=true")

	assert.Contains(t, w.ApplyFails(), "terraform import cloudstack_service_offering_fixed.NAME ID")
	assert.Equal(t, []string{"createServiceOffering"}, cloud.Writes())
}
