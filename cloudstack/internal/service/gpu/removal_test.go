package gpu_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func offeringConfig(name, profileID, more string) string {
	return fmt.Sprintf(`
resource "cloudstack_service_offering_fixed" %[1]q {
  name       = %[1]q
  cpu_number = 1
  cpu_speed  = 500
  memory     = 128
  gpu { vgpu_profile_id = %s }
  %s
}
`, name, profileID, more)
}

func TestAccDeleteSparesActiveOfferings(t *testing.T) {
	cloud := acctest.New(t).NeedGPUs()
	domain := cloud.Domain()
	w := cloud.Workdir(cardConfig(acctest.Name(), newCode(), "") + profileConfig("p", "") +
		offeringConfig(acctest.Name(), profile+".id", "") +
		offeringConfig(acctest.Name(), card+".passthrough_profile_id", ""))
	w.Must("apply", "-auto-approve")
	cardID := w.ID(card)
	private := makeOffering(cloud, w.ID(profile), api.Params{"domainid": domain.ID()})
	system := makeOffering(cloud, w.State()[card]["passthrough_profile_id"],
		api.Params{"issystem": "true", "systemvmtype": "domainrouter"})

	for _, foreign := range []acctest.Row{private, system} {
		assert.Contains(t, w.Fails("destroy", "-auto-approve"),
			fmt.Sprintf("would erase these active service offerings with it: %q (%s). Delete", foreign.Text("name"),
				foreign.ID()))
		assert.Len(t, cloud.List("listServiceOfferings", "serviceoffering",
			api.Params{"id": foreign.ID(), "issystem": foreign.Text("issystem")}), 1)
		assert.Equal(t, cardID, w.ID(card))
		cloud.Do("deleteServiceOffering", api.Params{"id": foreign.ID()})
	}
	w.Destroy()
	assert.Empty(t, cloud.List("listGpuCards", "gpucard", api.Params{"id": cardID}))
}

// On a real cloud this would leave a card behind for good.
func TestAccDeleteExplainsWhatKeepsAProfile(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(cardConfig("c", "10de", "") + profileConfig("p", ""))
	w.Must("apply", "-auto-approve")
	profileID, host := w.ID(profile), anyHost(t, cloud)
	offering := makeOffering(cloud, profileID, nil)
	instance := deploy(cloud, offering, api.Params{"startvm": "false"})
	cloud.Do("deleteServiceOffering", api.Params{"id": offering.ID()})
	plugged := cloud.Make("createGpuDevice", "gpudevice",
		api.Params{"hostid": host.ID(), "busaddress": "aa:00.0", "gpucardid": w.ID(card), "vgpuprofileid": profileID})

	assert.Contains(t, w.Fails("destroy", "-auto-approve"),
		"these GPU devices refer to it: "+host.Text("name")+"/aa:00.0")
	cloud.Do("deleteGpuDevice", api.Params{"ids": plugged.ID()})
	assert.Contains(t, w.Fails("destroy", "-auto-approve"),
		fmt.Sprintf("have an offering that uses it: %q (%s)", instance.Text("name"), instance.ID()))

	cloud.Do("destroyVirtualMachine", api.Params{"id": instance.ID(), "expunge": "true"})
	cloud.Sim.ResetRequests()
	output := w.Fails("destroy", "-auto-approve")
	for _, part := range []string{"the record of an expunged instance", offering.Text("name"), "terraform state rm",
		"purgeExpungedResources"} {
		assert.Contains(t, output, part)
	}
	assert.Equal(t, []string{"deleteVgpuProfile"}, cloud.Writes())
	assert.Equal(t, profileID, w.ID(profile))
}

// A stand-in refuses the first deletes as the server does, so that the test need not wait three minutes.
func TestAccDeleteWaitsForThePurgeOfRecords(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	var attempts atomic.Int32
	w := cloud.Workdir(cardConfig("c", "10de", "") + profileConfig("p", "") +
		offeringConfig("o", profile+".id", "purge_resources = true"))
	w.Through(func(reply http.ResponseWriter, r *http.Request) {
		if command := r.FormValue("command"); command == "deleteVgpuProfile" && attempts.Add(1) <= 2 {
			const text = "Unable to expunge on DB: a foreign key constraint fails"
			acctest.Refusal(api.CodeInternal, text).Send(reply, command)
			return
		}
		cloud.Sim.ServeHTTP(reply, r)
	})
	w.Must("apply", "-auto-approve")
	w.Destroy()
	assert.EqualValues(t, 3, attempts.Load())
}
