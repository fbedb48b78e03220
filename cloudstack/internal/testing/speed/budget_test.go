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

func TestAccInstancesWithDisksAndPortForwards(t *testing.T) {
	const count = 40
	cloud := acctest.Simulated(t, simulator.Options{})
	w := applied(instances(cloud, count))
	assert.LessOrEqual(t, len(cloud.Sim.Requests()), 18*count+30, tally(cloud.Sim.Requests()))
	lookUps := map[string]int{}
	for _, request := range cloud.Sim.Requests() {
		if name := request.Params.Get("name"); simulator.IsRead(request.Command) && name != "" && name != "fleet" {
			lookUps[request.Command+" "+name+" "+request.Params.Get("templatefilter")]++
		}
	}
	assert.Contains(t, lookUps, "listZones Sandbox-simulator ")
	for question, times := range lookUps {
		assert.LessOrEqual(t, times, 2, "%s: once for the plan and once for the apply, which are a run each", question)
	}
	requests := requestsOfPlan(cloud, w)
	assert.LessOrEqual(t, len(requests), 50, tally(requests))
}

func TestAccLimitsCostOneRequestForEachOwner(t *testing.T) {
	const count = 20
	cloud := acctest.Simulated(t, simulator.Options{})
	requests := requestsOfPlan(cloud, accounts(cloud, count))
	assert.LessOrEqual(t, len(requests), count+15, tally(requests))
}

func TestAccLookUpsShareTheirLists(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	assert.Len(t, requestsOfPlan(cloud, offeringLookUps(cloud, 50, 100)), 1)
	assert.LessOrEqual(t, len(requestsOfPlan(cloud, templateLookUps(cloud, 50))), 2)
}

func TestAccLookUpsByTagAreFilteredOnTheServer(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	requests := requestsOfPlan(cloud, tagLookUps(cloud, 5, 10))
	assert.Len(t, requests, 5)
	for _, request := range requests {
		assert.Equal(t, "rank", request.Params.Get("tags[0].key"))
	}
}

// tally counts requests by command.
func tally(requests []simulator.Request) map[string]int {
	counts := map[string]int{}
	for _, request := range requests {
		counts[request.Command]++
	}
	return counts
}
