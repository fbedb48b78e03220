package kubernetes_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const address = "cloudstack_kubernetes_cluster.k"

var realClusters sync.Mutex

// clusterCloud is acctest.New for a test that builds a cluster. A real cloud has room for one at a time.
func clusterCloud(t *testing.T) *acctest.Cloud {
	t.Helper()
	cloud := acctest.New(t)
	if cloud.Sim == nil {
		realClusters.Lock()
		t.Cleanup(realClusters.Unlock)
	}
	return cloud
}

// Filters of listVgpuProfiles.
var (
	smallGPU  = api.Params{"name": "sim-2q"}
	largerGPU = api.Params{"name": "sim-4q"}
)

// absentGPU is the filter for a profile that no host has.
func absentGPU(cloud *acctest.Cloud) api.Params {
	return api.Params{
		"name":      "passthrough",
		"gpucardid": cloud.One("listGpuCards", "gpucard", api.Params{"vendorid": "10de", "deviceid": "20f1"}).ID(),
	}
}

// nodeOffering makes the smallest offering that a node can have, with one GPU of the profile unless that is nil.
func nodeOffering(cloud *acctest.Cloud, profile api.Params) acctest.Row {
	params := api.Params{
		"name": acctest.Name(), "displaytext": "Node", "cpunumber": "2", "cpuspeed": "500", "memory": "2048",
	}
	if profile != nil {
		params["vgpuprofileid"] = cloud.List("listVgpuProfiles", "vgpuprofile", profile)[0].ID()
	}
	offering := cloud.Make("createServiceOffering", "serviceoffering", params)
	cloud.Later("deleteServiceOffering", api.Params{"id": offering.ID()})
	return offering
}

func versionID(cloud *acctest.Cloud, name string) string {
	return cloud.Named("listKubernetesSupportedVersions", "kubernetessupportedversion", name).ID()
}

func makeVPC(cloud *acctest.Cloud, name string) acctest.Row {
	return cloud.VPC(api.Params{"name": name, "cidr": "10.20.0.0/16"})
}

func makeNetwork(cloud *acctest.Cloud, offering string, params api.Params) acctest.Row {
	id := cloud.Named("listNetworkOfferings", "networkoffering", offering).ID()
	return cloud.Network(api.Params{"gateway": "10.20.1.1", "networkofferingid": id}.With(params))
}

func clusterParams(cloud *acctest.Cloud) api.Params {
	return api.Params{
		"name": "k", "zoneid": cloud.Zone().ID(), "kubernetesversionid": versionID(cloud, "v1.34.0"), "size": "1",
		"serviceofferingid": cloud.Named("listServiceOfferings", "serviceoffering", "CKS").ID(),
	}
}

// makeCluster makes a cluster behind Terraform's back.
func makeCluster(cloud *acctest.Cloud, params api.Params) acctest.Row {
	return cloud.Make("createKubernetesCluster", "kubernetescluster", clusterParams(cloud).With(params))
}

var anyOwner = api.Params{"listall": "true", "projectid": "-1"}

func listClusters(cloud *acctest.Cloud, filters api.Params) []acctest.Row {
	return cloud.List("listKubernetesClusters", "kubernetescluster", anyOwner.With(filters))
}

func serverCluster(cloud *acctest.Cloud, w *acctest.Workdir) acctest.Row {
	return cloud.One("listKubernetesClusters", "kubernetescluster", anyOwner.With(api.Params{"id": w.ID(address)}))
}

// checkNodes compares the instances of the cluster of that name, each as "TYPE OFFERING STATE".
func checkNodes(t *testing.T, cloud *acctest.Cloud, name string, want ...string) {
	t.Helper()
	var got []string
	for _, vm := range cloud.List("listVirtualMachines", "virtualmachine", anyOwner.With(api.Params{"keyword": name})) {
		nodeType, _, _ := strings.Cut(strings.TrimPrefix(vm.Text("name"), name+"-"), "-")
		got = append(got, strings.Join([]string{nodeType, vm.Text("serviceofferingname"), vm.Text("state")}, " "))
	}
	require.ElementsMatch(t, want, got)
}

// clusterConfig returns a cluster with the given arguments, and with a zone, version and offering unless they are among
// them.
func clusterConfig(label, name string, arguments ...string) string {
	body := strings.Join(arguments, "\n")
	for key, value := range map[string]string{"zone": "Sandbox-simulator", "kubernetes_version": "v1.33.1",
		"service_offering": "CKS"} {
		if !strings.Contains(body, key+" =") {
			body += "\n" + key + ` = "` + value + `"`
		}
	}
	return `resource "cloudstack_kubernetes_cluster" "` + label + `" {` + "\nname = \"" + name + "\"\n" + body + "\n}\n"
}

func argument(key, text string) string { return key + ` = "` + text + `"` }

func workersOn(offering string) string { return `node_offerings = { worker = "` + offering + `" }` }
