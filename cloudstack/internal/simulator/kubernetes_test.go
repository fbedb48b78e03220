package simulator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// kubernetesParams returns what every create needs, for a cluster with one worker.
func kubernetesParams(c *testClient, more ...string) []string {
	return append([]string{
		"name=k", "size=1", "zoneid=" + c.server.zone.ID,
		"kubernetesversionid=" + c.column("id", "listKubernetesSupportedVersions")[0],
		"serviceofferingid=" + c.column("id", "listServiceOfferings", "name=CKS")[0],
	}, more...)
}

func TestKubernetesScaleWithoutNodeOfferingsTakesTheGPUsOfAStoppedCluster(t *testing.T) {
	c := newTestClient(t, Options{})
	gpu := c.create("createServiceOffering", "name=gpu", "cpunumber=2", "cpuspeed=500", "memory=2048",
		"vgpuprofileid="+c.column("id", "listVgpuProfiles", "name=sim-2q")[0])
	id := "id=" + c.create("createKubernetesCluster",
		kubernetesParams(c, "nodeofferings[0].node=WORKER", "nodeofferings[0].offering="+gpu)...)
	require.Equal(t, []string{"CKS", "gpu"}, c.column("serviceofferingname", "listVirtualMachines"))

	c.call("stopKubernetesCluster", id)
	c.refused(codeInternal, "is in Stopped state", "scaleKubernetesCluster", id, "size=2")
	c.call("scaleKubernetesCluster", id, "size=1")
	assert.Equal(t, []string{"CKS", "CKS"}, c.column("serviceofferingname", "listVirtualMachines"))
}

func TestKubernetesJobsOfAPlainUserFailEachOther(t *testing.T) {
	admin := newTestClient(t, Options{JobDuration: time.Minute})
	c := admin.as("user", "User", "")
	c.send("createKubernetesCluster", kubernetesParams(c)...)
	c.send("createKubernetesCluster", kubernetesParams(c)...)
	assert.Equal(t, []string{"Starting", "Starting"}, c.column("state", "listKubernetesClusters"))
	c.wait(time.Minute)
	assert.Equal(t, []string{"Running", "Error"}, c.column("state", "listKubernetesClusters"))
}

func TestKubernetesOnAnIsolatedNetwork(t *testing.T) {
	c := newTestClient(t, Options{})
	network := c.create("createNetwork", "name=n", "zoneid="+c.server.zone.ID,
		"networkofferingid="+c.column("id", "listNetworkOfferings",
			"name=DefaultNetworkOfferingforKubernetesService")[0])
	id := "id=" + c.create("createKubernetesCluster", kubernetesParams(c, "networkid="+network)...)
	ports := func() (found []portSpan) {
		for _, r := range all[*addressRule](c.server) {
			found = append(found, *r.ports)
		}
		return found
	}
	c.call("scaleKubernetesCluster", id, "size=2")
	assert.Equal(t, []portSpan{{6443, 6443}, {6443, 6443}, {2222, 2224}, {2222, 2222}, {2223, 2223}, {2224, 2224}},
		ports())

	c.call("stopVirtualMachine", "id="+c.column("id", "listVirtualMachines")[1])
	c.wait(time.Minute)
	assert.Equal(t, []string{"Alert"}, c.column("state", "listKubernetesClusters"))
	assert.Equal(t, "Running", c.one("startKubernetesCluster", id)["state"])

	c.call("deleteKubernetesCluster", id)
	assert.Empty(t, ports())
	assert.Equal(t, []string{network}, c.column("id", "listNetworks"))
}
