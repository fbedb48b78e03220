package kubernetes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccClusterJobsOfOneOwnerTakeTurns(t *testing.T) {
	admin := acctest.Simulated(t, simulator.Options{JobDuration: 200 * time.Millisecond, PageSize: 2})
	cloud, project := admin.Tenant()
	w := cloud.Workdir(clusterConfig("k", "twin", "count = 3", argument("project", project.ID())))
	w.Apply()
	assert.Len(t, listClusters(cloud, api.Params{"state": "Running"}), 3)

	admin.Do("deleteProject", api.Params{"id": project.ID(), "cleanup": "true"})
	w.Must("apply", "-auto-approve", "-refresh-only")
	assert.Empty(t, w.State())
}

func TestAccClusterSurvivesLostRepliesAndFailedJobs(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	small, larger := nodeOffering(cloud, smallGPU).Text("name"), nodeOffering(cloud, largerGPU).Text("name")
	namesake := makeCluster(cloud, api.Params{"name": "k"})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "createKubernetesCluster"})
	w := cloud.Workdir(clusterConfig("k", "k", workersOn(small)))
	w.Must("apply", "-auto-approve")
	require.NotEqual(t, namesake.ID(), w.ID(address))
	cloud.Do("deleteKubernetesCluster", api.Params{"id": namesake.ID()})
	checkNodes(t, cloud, "k", "control CKS Running", "node "+small+" Running")

	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "scaleKubernetesCluster"})
	assert.Contains(t, w.Write(clusterConfig("k", "k", workersOn(larger), "size = 2")).ApplyFails(),
		"running on its former offerings")
	checkNodes(t, cloud, "k", "control CKS Running", "node "+small+" Running")
	w.Check(address, acctest.Attributes{"node_offerings.worker": small, "size": "1", "(status)": ""})

	cloud.Sim.Inject(simulator.Fault{Kind: simulator.BadGatewayAfter, Command: "stopKubernetesCluster"})
	w.Apply()
	checkNodes(t, cloud, "k", "control CKS Running", "node "+larger+" Running", "node "+larger+" Running")

	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "deleteKubernetesCluster"})
	w.Fails("destroy", "-auto-approve")
	require.Equal(t, "Destroying", serverCluster(cloud, w).Text("state"))
	w.Destroy()
	assert.Empty(t, listClusters(cloud, nil))
}

func TestAccClusterThatCannotGrowSaysWhy(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	// Each of the four hosts has room for one such worker.
	greedy := cloud.Make("createServiceOffering", "serviceoffering", api.Params{
		"name": "greedy", "cpunumber": "2", "cpuspeed": "500", "memory": "2048", "gpucount": "4",
		"vgpuprofileid": cloud.One("listVgpuProfiles", "vgpuprofile", largerGPU).ID(),
	})
	w := cloud.Workdir(clusterConfig("k", "k", workersOn(greedy.ID())))
	w.Must("apply", "-auto-approve")
	aclless := makeNetwork(cloud, acctest.TierOffering, api.Params{"vpcid": makeVPC(cloud, "v").ID()})
	noEgress := makeNetwork(cloud, "DefaultIsolatedNetworkOfferingWithSourceNatService", nil)

	output := w.Write(clusterConfig("k", "k", workersOn(greedy.ID()), "size = 5") +
		clusterConfig("stuck", "stuck", argument("network_id", aclless.ID())) +
		clusterConfig("closed", "closed", argument("network_id", noEgress.ID()))).ApplyFails()
	assert.Contains(t, output, "allows egress by default")
	assert.Contains(t, output, "no free GPU")
	assert.Contains(t, output, "for each of 4 instances")
	assert.Contains(t, output, "has no ACL, or default_deny")
	w.Check(address, acctest.Attributes{"size": "1"})
	assert.Len(t, listClusters(cloud, nil), 1)
}

func TestAccClusterIsNeitherLostNorLeftStoppedByCtrlC(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{JobDuration: time.Second})
	gpu := nodeOffering(cloud, smallGPU).Text("name")
	w := cloud.Workdir(clusterConfig("k", "k"))
	w.Interrupt("createKubernetesCluster")
	require.Equal(t, cloud.One("listKubernetesClusters", "kubernetescluster", nil).ID(), w.ID(address))

	w.Must("apply", "-auto-approve")
	checkNodes(t, cloud, "k", "control CKS Running", "node CKS Running")

	w.Write(clusterConfig("k", "k", workersOn(gpu))).Interrupt("stopKubernetesCluster")
	checkNodes(t, cloud, "k", "control CKS Running", "node "+gpu+" Running")
	w.NoChanges()
}

func TestAccKubeconfigOfAClusterThatIsBeingBuilt(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{JobDuration: time.Hour})
	job, err := cloud.Client.Start(t.Context(), api.Command("createKubernetesCluster", clusterParams(cloud)))
	require.NoError(t, err)
	output := cloud.Workdir(`data "cloudstack_kubernetes_cluster_config" "k" { cluster_id = %q }`,
		job.ObjectID).Fails("plan")
	assert.Contains(t, output, "Setup is in progress for Kubernetes cluster : k, config not available at this moment. "+
		"A cluster has a kubeconfig once its creation has succeeded")
}

// On 4.18 the job of a create names an object of another kind.
func TestAccClusterGetsItsOwnIDAfterALostReplyOn418(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.18"})
	namesake := makeCluster(cloud, api.Params{"description": "k"})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "createKubernetesCluster"})
	w := cloud.Workdir(clusterConfig("k", "k"))
	w.Must("apply", "-auto-approve")
	assert.NotEqual(t, namesake.ID(), serverCluster(cloud, w).ID())
	assert.Len(t, listClusters(cloud, nil), 2)
}
