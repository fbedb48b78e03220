package speed

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

func requestsOfPlan(cloud *acctest.Cloud, w *acctest.Workdir) []simulator.Request {
	cloud.Sim.ResetRequests()
	w.NoChanges()
	return cloud.Sim.Requests()
}

func TestAccPlanOf500Offerings(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	assert.LessOrEqual(t, len(requestsOfPlan(cloud, offerings(t, cloud, 500, 500))), 15)
}

func TestAccSharedReadsCanBeTurnedOff(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := offerings(t, cloud, 20, 20)
	w.Env = append(w.Env, "CLOUDSTACK_SHARED_READS=false")
	assert.Len(t, requestsOfPlan(cloud, w), 20)
}

func TestAccSmallPlanDoesNotDownloadALargeCloud(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	requests := requestsOfPlan(cloud, offerings(t, cloud, 5, 5000))
	assert.Len(t, requests, 5)
	for _, request := range requests {
		assert.NotEmpty(t, request.Params.Get("id"))
	}
}

func TestAccPlanOf200InstancesWithDisks(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := instances(cloud, 200)
	byName := map[string]int{}
	for _, request := range cloud.Sim.Requests() {
		if request.Params.Has("name") && request.Params.Get("name") != "fleet" && request.Command != "deployVirtualMachine" && request.Command != "createVolume" {
			byName[request.Command]++
		}
	}
	assert.Equal(t, map[string]int{"listZones": 1, "listServiceOfferings": 1, "listTemplates": 1, "listDiskOfferings": 1, "listNetworkOfferings": 1}, byName,
		"each name is resolved once")
	assert.LessOrEqual(t, len(requestsOfPlan(cloud, w)), 60)
}
