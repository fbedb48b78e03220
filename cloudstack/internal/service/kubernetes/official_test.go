package kubernetes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccOfficialStateV050(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	const checksum = "0123456789abcdef0123456789abcdef"
	addVersion := func(params api.Params) string {
		params = params.With(api.Params{"url": "http://192.0.2.6/k8s.iso", "mincpunumber": "2", "minmemory": "2048"})
		return cloud.Make("addKubernetesSupportedVersion", "kubernetessupportedversion", params).ID()
	}
	key := cloud.Make("createSSHKeyPair", "keypair", api.Params{"name": "st5-nodes"})
	network := makeNetwork(cloud, "DefaultNetworkOfferingforKubernetesService",
		api.Params{"name": "st5-nodes", "gateway": "10.56.1.1"})
	few := makeCluster(cloud, api.Params{"name": "st5-few"})
	many := makeCluster(cloud, api.Params{
		"name": "st5-many", "description": "Autoscaled", "size": "2", "noderootdisksize": "16", "keypair": "st5-nodes",
		"networkid": network.ID(),
	})
	cloud.Do("scaleKubernetesCluster",
		api.Params{"id": many.ID(), "autoscalingenabled": "true", "minsize": "1", "maxsize": "3"})
	w := cloud.Official("../../../testdata/official/v0.5.0/kubernetes",
		"ee4d69ad-295c-46cf-a553-c0af428e9747", cloud.Zone().ID(),
		"6cb5e2cc-64df-450d-b6b1-d2d3367138a7", few.ID(), "40dd85bd-f9eb-4286-a3c0-91a13cfda5fc", few.Text("networkid"),
		"e5b69ceb-96ec-48f0-9bb2-7aae4042c16f", many.ID(), "0f2c2e9a-02f7-41df-a180-d2beb1e15b55", network.ID(),
		"10:ef:2f:fa:eb:e6:58:94:2b:fe:81:b2:5d:ad:63:b3", key.Text("fingerprint"),
		"f7ddcef3-08f3-4e73-a05f-f61fe01dd453", addVersion(api.Params{"semanticversion": "1.31.51"}),
		// That version sends the checksum as the name.
		"6558a738-9d4a-4c34-ad7a-73db15930ab4",
		addVersion(api.Params{"semanticversion": "1.31.52", "name": checksum, "zoneid": cloud.Zone().ID()}),
	)
	w.NoChanges()
	// Until a refresh, Terraform itself plans to mark the secrets as sensitive, which that version did not. No value
	// changes.
	cloud.Sim.ResetRequests()
	assert.NotRegexp(t, ` [-+~] \w+ = `, w.Must("apply", "-auto-approve", "-refresh=false"))
	assert.Empty(t, cloud.Sim.Requests())
	w.OpensUnchanged()
}

func TestAccOfficialStateV060(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	project := cloud.Make("createProject", "project", api.Params{"name": "st-project"})
	worker := cloud.Make("createServiceOffering", "serviceoffering", api.Params{
		"name": "st6-worker", "displaytext": "Worker", "cpunumber": "2", "cpuspeed": "500", "memory": "2048",
	})
	few := makeCluster(cloud, api.Params{"name": "st6-few"})
	many := makeCluster(cloud, api.Params{
		"name": "st6-many", "projectid": project.ID(), "hypervisor": "Simulator",
		"nodeofferings[0].node": "control", "nodeofferings[0].offering": few.Text("serviceofferingid"),
		"nodeofferings[1].node": "worker", "nodeofferings[1].offering": worker.ID(),
	})
	cloud.Official("../../../testdata/official/v0.6.0/kubernetes",
		"908f3fc5-6551-473d-b5a9-af4a62f412e7", worker.ID(),
		"67f2c80d-a5e7-447c-bb2b-a85931f0648c", few.ID(), "27e5e078-21d7-42c6-b401-54e2f7f4ca01", few.Text("networkid"),
		"bc344624-6c1f-4544-9c38-02cdb6fb9cf1", many.ID(), "7cf34154-30d1-42ee-963e-3ddbffbad77c",
		many.Text("networkid"),
	).OpensUnchanged()
}
