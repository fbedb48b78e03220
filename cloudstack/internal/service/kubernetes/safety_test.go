package kubernetes_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/pendingstart"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const autoscaled = "autoscaling_enabled = true\nmin_size = 1\nmax_size = 3"

func pendingStarts(cloud *acctest.Cloud) []acctest.Row {
	return cloud.List("listTags", "tag", anyOwner.With(api.Params{"key": pendingstart.Key}))
}

func TestAccClusterThatFailedToStartIsStartedByTheNextApply(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	gpu := nodeOffering(cloud, smallGPU).Text("name")
	w := cloud.Workdir(clusterConfig("k", "k"))
	w.Must("apply", "-auto-approve")

	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "startKubernetesCluster", Times: 2})
	output := w.Write(clusterConfig("k", "k", workersOn(gpu))).ApplyFails()
	assert.Contains(t, output, `cluster "k" will be stopped and started again`)
	assert.Contains(t, output, "The reason is the change of node_offerings")
	assert.Contains(t, output, "The next apply starts the cluster")
	checkNodes(t, cloud, "k", "control CKS Stopped", "node CKS Stopped")

	// The start is planned even if the change is taken back.
	assert.Contains(t, w.Write(clusterConfig("k", "k")).Apply(), `cluster "k" will be started`)
	checkNodes(t, cloud, "k", "control CKS Running", "node CKS Running")
	assert.Empty(t, pendingStarts(cloud))
}

// A kill between the stop and the start leaves nothing but the record on the server.
func TestAccClusterOfAPlainUserIsStartedAfterAKill(t *testing.T) {
	admin := clusterCloud(t)
	cloud, project := admin.Tenant()
	name, inProject := acctest.Name(), argument("project", project.ID())
	w := cloud.Workdir(clusterConfig("k", name, inProject))
	assert.NotContains(t, w.Must("apply", "-auto-approve"), "cannot be found")
	id := w.ID(address)
	node := cloud.One("listVirtualMachines", "virtualmachine", anyOwner.With(api.Params{"keyword": name + "-control"}))
	require.NoError(t, pendingstart.Record(t.Context(), cloud.Client, node.ID()))
	cloud.Do("stopKubernetesCluster", api.Params{"id": id})
	w.Must("apply", "-auto-approve")
	checkNodes(t, cloud, name, "control CKS Running", "node CKS Running")

	// Without the record it stays stopped, and a change that needs it running does not block the destroy.
	cloud.Do("stopKubernetesCluster", api.Params{"id": id})
	w.NoChanges()
	output := w.Write(clusterConfig("k", name, inProject, autoscaled)).ApplyFails()
	assert.Contains(t, output, "Applying this update will fail: autoscaling_enabled can change only while")
	w.Destroy()
}

func TestAccClusterAutoscalesOnlyWithOneOffering(t *testing.T) {
	cloud := clusterCloud(t).NeedGPUs()
	name, gpu := acctest.Name(), nodeOffering(cloud, smallGPU).Text("name")
	w := cloud.Workdir(clusterConfig("k", name, workersOn(gpu), autoscaled))
	assert.Contains(t, w.Fails("plan"), "Error: autoscaling_enabled needs the same offering for every node type")
	w.Write(clusterConfig("k", name, workersOn(gpu))).Must("apply", "-auto-approve")
	// This is the autoscaler's request.
	grow := api.Params{"id": w.ID(address), "size": "2"}
	_, err := cloud.Try("scaleKubernetesCluster", grow)
	require.ErrorContains(t, err, "unable to scale cluster VM")

	w.Write(clusterConfig("k", name, argument("service_offering", gpu), autoscaled)).Apply()
	cloud.Do("scaleKubernetesCluster", grow)
	checkNodes(t, cloud, name, "control "+gpu+" Running", "node "+gpu+" Running", "node "+gpu+" Running")
	assert.Empty(t, pendingStarts(cloud))
}

func TestAccClusterPlanTellsWhatWillHappen(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	gpu := nodeOffering(cloud, absentGPU(cloud)).Text("name")
	w := cloud.Workdir(clusterConfig("a", "a") + clusterConfig("b", "b") + clusterConfig("c", "c"))
	w.Must("apply", "-auto-approve")
	output := w.Write(clusterConfig("a", "a", `state = "stopped"`) +
		clusterConfig("b", "b", argument("kubernetes_version", "v1.34.0")) + clusterConfig("c", "c", "size = 2") +
		clusterConfig("d", "d", workersOn(gpu), "size = 7")).Must("plan")
	assert.Contains(t, output, `Warning: The Kubernetes cluster "a" will be stopped`)
	assert.Contains(t, output, `Warning: The nodes of the Kubernetes cluster "b" will be drained`)
	assert.NotContains(t, output, `Kubernetes cluster "c"`)
	assert.Regexp(t, `asks for 7 .* 0 `, output)

	const unknownID = "6f1c0d0e-7b53-4c58-9d0a-3f2f5f0b8a11"
	arguments := []string{
		argument("kubernetes_version", "v9"), argument("service_offering", "none"), workersOn("none"),
		`node_templates = { worker = "none" }`, argument("keypair", "none"), argument("network_id", unknownID),
		argument("cni_configuration_id", unknownID),
	}
	output = w.Write(clusterConfig("a", "a", arguments...)).Fails("plan")
	assert.Contains(t, output, "would destroy the existing object")
	for _, written := range arguments {
		assert.Regexp(t, strings.Fields(written)[0]+": (found|there is) no ", output)
	}
}

func TestAccImportedClusterAdoptsWhatTheServerDoesNotReport(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	id := makeCluster(cloud, api.Params{"name": "k", "noderootdisksize": "16"}).ID()
	config := func(hypervisor string, size int) string {
		return clusterConfig("k", "k", argument("kubernetes_version", "v1.34.0"), argument("hypervisor", hypervisor),
			`as_number = 65000`, fmt.Sprintf("size = %d", size))
	}
	w := cloud.Workdir(config("Simulator", 2))
	w.Must("import", address, id)
	imported := w.StateText()
	w.Apply()
	w.Check(address, acctest.Attributes{"id": id, "hypervisor": "Simulator", "noderootdisksize": "16"})
	assert.Equal(t, acctest.Changes{address: "replace"}, w.Write(config("KVM", 2)).Plan())

	// An earlier release marked the import in an attribute, and had no private memory left after an update.
	var state struct {
		Version   int              `json:"version"`
		Resources []map[string]any `json:"resources"`
	}
	marked := regexp.MustCompile(`"imported": ?null`).ReplaceAllString(imported, `"imported": true`)
	require.NoError(t, json.Unmarshal([]byte(marked), &state))
	delete(state.Resources[0]["instances"].([]any)[0].(map[string]any), "private")
	encoded, err := json.Marshal(state)
	require.NoError(t, err)
	w.WriteFile("terraform.tfstate", string(encoded))
	w.NoChanges()
}

func TestAccClusterThatLostAControlNodeIsNotReplaced(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(clusterConfig("k", "k"))
	w.Must("apply", "-auto-approve")
	assert.Equal(t, acctest.Changes{address: "replace"},
		w.Write(clusterConfig("k", "k", "control_nodes_size = 2")).Plan())

	// With two in the state, the refresh sees that one has been removed.
	state := w.StateText()
	w.WriteFile("terraform.tfstate",
		regexp.MustCompile(`"control_nodes_size": ?1`).ReplaceAllString(state, `"control_nodes_size": 2`))
	assert.Contains(t, w.ApplyFails(), "Error: control_nodes_size: CloudStack cannot add control nodes")
	w.Destroy()
}
