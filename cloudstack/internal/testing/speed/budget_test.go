package speed

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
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
	lookUps := map[string]int{}
	for _, request := range cloud.Sim.Requests() {
		if name := request.Params.Get("name"); simulator.IsRead(request.Command) && name != "" && name != "fleet" {
			lookUps[request.Command+" "+name+" "+request.Params.Get("zoneid")]++
		}
	}
	assert.Contains(t, lookUps, "listZones Sandbox-simulator ")
	for question, times := range lookUps {
		assert.LessOrEqual(t, times, 2, "%s: once for the plan and once for the apply, which are a run each", question)
	}
	assert.LessOrEqual(t, len(requestsOfPlan(cloud, w)), 60)
}
