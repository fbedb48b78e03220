package kubernetes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const configSource = `
data "cloudstack_kubernetes_cluster_config" "k" { cluster_id = cloudstack_kubernetes_cluster.k.id }
`

func TestAccClusterChangesInPlaceAndKeepsItsGPUs(t *testing.T) {
	cloud := clusterCloud(t).NeedGPUs()
	name := acctest.Name()
	small, larger, absent := nodeOffering(cloud, smallGPU), nodeOffering(cloud, largerGPU),
		nodeOffering(cloud, absentGPU(cloud))
	plain, vpc := nodeOffering(cloud, nil), makeVPC(cloud, name)
	acl := cloud.Make("createNetworkACLList", "networkacllist", api.Params{"name": name, "vpcid": vpc.ID()})
	tier := makeNetwork(cloud, acctest.TierOffering, api.Params{"vpcid": vpc.ID(), "aclid": acl.ID()})
	cloud.Make("createSSHKeyPair", "keypair", api.Params{"name": name})
	cloud.Later("deleteSSHKeyPair", api.Params{"name": name})
	w := cloud.Workdir("")
	write := func(arguments ...string) *acctest.Workdir {
		fixed := []string{
			argument("network_id", tier.ID()), argument("keypair", name), "noderootdisksize = 10", "enable_csi = true",
		}
		return w.Write(clusterConfig("k", name, append(fixed, arguments...)...) + configSource)
	}
	node := func(nodeType string, offering acctest.Row, state string) string {
		return nodeType + " " + offering.Text("name") + " " + state
	}

	write(workersOn(small.ID()), `description = "GPU workers"`).Apply()
	id := w.ID(address)
	checkNodes(t, cloud, name, "control CKS Running", node("node", small, "Running"))
	ip := cloud.One("listPublicIpAddresses", "publicipaddress",
		api.Params{"associatednetworkid": tier.ID()}).Text("ipaddress")
	cloud.Check(serverCluster(cloud, w),
		acctest.Attributes{"ipaddress": "", "csienabled": "true", "keypair": name, "description": "GPU workers"})
	w.Check(address, acctest.Attributes{
		"ip_address": ip, "endpoint": "https://" + ip + ":6443/", "state": "Running", "control_nodes_size": "1",
		"account":          "admin",
		"node_offerings.%": "1", "node_offering_names.worker": small.Text("name"), "node_offering_names.control": "CKS",
	})
	w.Check("data.cloudstack_kubernetes_cluster_config.k",
		acctest.Attributes{"name": name, "endpoint": "https://" + ip + ":6443"})
	assert.Regexp(t, `noderootdisksize += 10\n`, w.CheckImport(map[string]string{address: name}))

	upgraded := argument("kubernetes_version", "v1.33.10")
	write(workersOn(small.Text("name")), upgraded, "size = 2", "state = \"running\"").Apply()
	checkNodes(t, cloud, name, "control CKS Running", node("node", small, "Running"), node("node", small, "Running"))
	cloud.Check(serverCluster(cloud, w), acctest.Attributes{"kubernetesversionname": "v1.33.10", "size": "2"})

	// A smaller size and other offerings for both types of node, all at once.
	otherDefault := argument("service_offering", plain.Text("name"))
	write(workersOn(larger.ID()), upgraded, otherDefault).Apply()
	cloud.Check(serverCluster(cloud, w), acctest.Attributes{"size": "1", "state": "Running"})
	checkNodes(t, cloud, name, node("control", plain, "Running"), node("node", larger, "Running"))
	w.CheckImport(map[string]string{address: id})

	output := write(workersOn(absent.ID()), upgraded, otherDefault).ApplyFails()
	assert.Contains(t, output, "the worker nodes did not start: no free GPU")
	assert.Contains(t, output, "The cluster is running on its former offerings")
	checkNodes(t, cloud, name, node("control", plain, "Running"), node("node", larger, "Running"))
	w.Check(address, acctest.Attributes{"node_offerings.worker": larger.ID()})

	write(workersOn(larger.ID()), upgraded, `state = "Stopped"`).Apply()
	checkNodes(t, cloud, name, "control CKS Stopped", node("node", larger, "Stopped"))

	write(workersOn(larger.ID()), argument("kubernetes_version", "1.34.0"), `state = "Running"`).Apply()
	checkNodes(t, cloud, name, "control CKS Running", node("node", larger, "Running"))
	w.Check(address, acctest.Attributes{
		"id": id, "kubernetes_version": "1.34.0", "kubernetes_version_id": versionID(cloud, "v1.34.0"),
		"kubernetes_version_name": "v1.34.0",
	})

	w.Destroy()
	assert.Empty(t, listClusters(cloud, api.Params{"id": id}))
	checkNodes(t, cloud, name)
}

func TestAccClusterOfAPlainUserInAProject(t *testing.T) {
	admin := clusterCloud(t).NeedGPUs()
	name, small, absent := acctest.Name(), nodeOffering(admin, smallGPU), nodeOffering(admin, absentGPU(admin))
	cloud, project := admin.Tenant()
	inProject := argument("project", project.Text("name"))

	w := cloud.Workdir(clusterConfig("k", name, inProject, workersOn(absent.Text("name"))))
	assert.Contains(t, w.ApplyFails(), "no free GPU")
	w.Check(address, acctest.Attributes{"(status)": "tainted"})
	failed := serverCluster(cloud, w)
	require.Equal(t, "Error", failed.Text("state"))
	imported := cloud.Workdir("import {\nto = %s\nid = %q\n}", address, failed.ID())
	assert.Empty(t, imported.Plan("-generate-config-out=generated.tf"))

	output := w.Write(clusterConfig("k", name, inProject, workersOn(small.Text("name")), `state = "Stopped"`) +
		configSource).Apply()
	assert.Contains(t, output, "is in state Error")
	assert.Empty(t, listClusters(cloud, api.Params{"id": failed.ID()}))
	made := serverCluster(cloud, w)
	require.NotEmpty(t, made.Text("ipaddress"))
	w.Check(address, acctest.Attributes{
		"project_id": project.ID(), "description": name, "ip_address": made.Text("ipaddress"),
		"network_id": made.Text("networkid"), "account": "",
	})
	checkNodes(t, cloud, name, "control CKS Stopped", "node "+small.Text("name")+" Stopped")
	w.CheckImport(map[string]string{address: project.Text("name") + "/" + name})

	// A resize in the web console names no offering, and so takes the GPUs from a stopped cluster.
	cloud.Do("scaleKubernetesCluster", api.Params{"id": made.ID(), "size": "1"})
	checkNodes(t, cloud, name, "control CKS Stopped", "node CKS Stopped")
	w.Write(clusterConfig("k", name, inProject, workersOn(small.Text("name")), `state = "Running"`)).Apply()
	checkNodes(t, cloud, name, "control CKS Running", "node "+small.Text("name")+" Running")

	cloud.Do("deleteKubernetesCluster", api.Params{"id": made.ID()})
	assert.Equal(t, acctest.Changes{address: "create"}, w.Plan())
	w.Destroy("-refresh=false")
}

func TestAccClusterFollowsAnOfferingThatIsReplaced(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	const offering = `
		data "cloudstack_vgpu_profile" "p" { name = %q }
		resource "cloudstack_service_offering_fixed" "gpu" {
			name         = "gpu"
			display_text = "GPU worker"
			cpu_number   = 2
			cpu_speed    = 500
			memory       = 2048
			gpu { vgpu_profile_id = data.cloudstack_vgpu_profile.p.id }
		}
	`
	config := offering +
		clusterConfig("k", "k", "node_offerings = { worker = cloudstack_service_offering_fixed.gpu.id }")
	w := cloud.Workdir(config, "sim-2q")
	w.Must("apply", "-auto-approve")
	id := w.ID(address)

	w.Write(config, "sim-4q").Apply()
	w.Check(address,
		acctest.Attributes{"id": id, "node_offering_ids.worker": w.ID("cloudstack_service_offering_fixed.gpu")})
	cloud.Check(cloud.One("listVirtualMachines", "virtualmachine", api.Params{"keyword": "k-node"}),
		acctest.Attributes{"vgpuprofilename": "sim-4q", "state": "Running"})
}

func TestAccClusterLeavesItsSizeToTheAutoscaler(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	gpu := nodeOffering(cloud, smallGPU)
	everyNode := fmt.Sprintf("node_offerings = { worker = %q, control = %q }", gpu.ID(), gpu.Text("name"))
	w := cloud.Workdir(clusterConfig("k", "k", everyNode, autoscaled))
	w.Must("apply", "-auto-approve")
	cloud.Check(serverCluster(cloud, w),
		acctest.Attributes{"autoscalingenabled": "true", "minsize": "1", "maxsize": "3"})
	cloud.Do("scaleKubernetesCluster", api.Params{"id": w.ID(address), "size": "2"})
	w.NoChanges()

	w.Write(clusterConfig("k", "k", workersOn(gpu.ID()))).Apply()
	cloud.Check(serverCluster(cloud, w), acctest.Attributes{"autoscalingenabled": "false"})
	checkNodes(t, cloud, "k", "control CKS Running", "node "+gpu.Text("name")+" Running")
}

func TestAccClusterIsResizedWhileAutoscalingIsIgnored(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(clusterConfig("k", "k"))
	w.Must("apply", "-auto-approve")
	w.Write(clusterConfig("k", "k", "size = 2", "autoscaling_enabled = true", "min_size = 1", "max_size = 3",
		"lifecycle { ignore_changes = [autoscaling_enabled, min_size, max_size] }")).Apply()
	cloud.Check(serverCluster(cloud, w), acctest.Attributes{"autoscalingenabled": "false", "size": "2"})
}

func TestAccClusterSendsEveryArgument(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cloud.Do("updateConfiguration",
		api.Params{"name": "cloud.kubernetes.cluster.experimental.features.enabled", "value": "true"})
	domain := cloud.Domain()
	_, account := cloud.Account(domain, acctest.PlainUser)
	shared := makeNetwork(cloud, "DefaultSharedNetworkOffering",
		api.Params{"vlan": "900", "startip": "10.20.1.10", "endip": "10.20.1.50"})
	cni := cloud.Make("registerUserData", "userdata", api.Params{"name": "cni", "userdata": "e30="})
	image := cloud.One("listTemplates", "template", api.Params{"templatefilter": "featured"})
	plain := nodeOffering(cloud, nil)
	config := func(template, offering string) string {
		return clusterConfig("k", "full", fmt.Sprintf(`
			account                           = %q
			domain_id                         = %q
			network_id                        = %q
			cni_configuration_id              = %q
			node_templates                    = { worker = %q }
			node_offerings                    = { ETCD = %q, control = "CKS" }
			control_nodes_size                = 3
			etcd_nodes_size                   = 1
			external_load_balancer_ip_address = "10.20.1.5"
			hypervisor                        = "Simulator"
			as_number                         = 4200000000
			cni_config_details                = { peer = "10.0.0.1" }
			docker_registry_url               = "https://images.example.com"
			docker_registry_username          = "puller"
			docker_registry_password          = "registry-secret"
		`, account.Text("name"), domain.ID(), shared.ID(), cni.ID(), template, offering)) + configSource
	}

	w := cloud.Workdir(config(image.Text("name"), plain.ID()))
	assert.NotContains(t, w.Apply(), "registry-secret")
	requests := cloud.Sim.Requests()
	sent := requests[slices.IndexFunc(requests, func(r simulator.Request) bool {
		return r.Command == "createKubernetesCluster"
	})]
	for key, want := range map[string]string{
		"hypervisor": "Simulator", "asnumber": "4200000000", "cniconfigdetails[0].peer": "10.0.0.1",
		"noderootdisksize": "8", "dockerregistryurl": "https://images.example.com",
		"dockerregistryusername": "puller", "dockerregistrypassword": "registry-secret",
	} {
		assert.Equal(t, want, sent.Params.Get(key), key)
	}
	cloud.Check(serverCluster(cloud, w),
		acctest.Attributes{"account": account.Text("name"), "cniconfigurationid": cni.ID()})
	checkNodes(t, cloud, "full", "etcd "+plain.Text("name")+" Running", "control CKS Running", "control CKS Running",
		"control CKS Running", "node CKS Running")
	worker := cloud.One("listVirtualMachines", "virtualmachine", anyOwner.With(api.Params{"keyword": "full-node"}))
	assert.Equal(t, image.ID(), worker.Text("templateid"))
	w.Check(address, acctest.Attributes{"ip_address": "10.20.1.5"})
	kubeconfig := w.State()["data.cloudstack_kubernetes_cluster_config.k"]
	assert.True(t, strings.HasPrefix(kubeconfig["client_key"], "-----BEGIN RSA PRIVATE KEY-----\n"))
	assert.Contains(t, kubeconfig["config_data"], "client-key-data: ")

	// The other form of a name is no change.
	w.Write(config(image.ID(), plain.Text("name"))).NoChanges()
	assert.Contains(t, w.CheckImport(map[string]string{address: w.ID(address)}), image.Text("name"))
	w.Write(strings.Replace(config(image.ID(), plain.ID()), "10.20.1.5", "10.20.1.6", 1))
	assert.Equal(t, acctest.Changes{address: "replace"}, w.Plan())
}

func TestAccClusterRefusesAtPlanTime(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	next := cloud.Make("addKubernetesSupportedVersion", "kubernetessupportedversion", api.Params{
		"semanticversion": "1.35.0", "url": "https://images.example.com/k.iso", "mincpunumber": "2",
		"minmemory": "2048",
	})
	plain, stopped := nodeOffering(cloud, nil), `state = "Stopped"`
	w := cloud.Workdir(clusterConfig("description", "a") +
		clusterConfig("down", "b", argument("kubernetes_version", "v1.33.10")) +
		clusterConfig("leap", "c") + clusterConfig("stopped", "d", stopped) +
		clusterConfig("no_stop", "e", "allow_stop_for_update = false"))
	w.Must("apply", "-auto-approve")
	cloud.Sim.ResetRequests()

	output := w.Write(clusterConfig("description", "a", `description = "new"`) + clusterConfig("down", "b") +
		clusterConfig("leap", "c", argument("kubernetes_version", next.ID())) +
		clusterConfig("stopped", "d", "size = 2") +
		clusterConfig("no_stop", "e", "allow_stop_for_update = false", workersOn(plain.ID())) +
		clusterConfig("bounds", "f", "autoscaling_enabled = true", "min_size = 2", "max_size = 2") +
		clusterConfig("unbounded", "g", "autoscaling_enabled = true", `account = "someone"`)).Fails("plan")
	for _, message := range []string{
		`CloudStack cannot change the description of a Kubernetes cluster. Set it back to "a"`,
		"cannot be downgraded from 1.33.10 to 1.33.1",
		"not from 1.33.1 to 1.35.0. Apply a 1.34 version first",
		"size can change only while the cluster is Running",
		"which allow_stop_for_update = false forbids",
		"max_size must be greater than min_size (2), not 2",
		"autoscaling_enabled needs both min_size and max_size",
		"account needs domain_id",
	} {
		assert.Contains(t, output, message)
	}

	output = w.Write(clusterConfig("k", "k", `node_offerings = { gpu = "CKS" }`, "size = 0", "noderootdisksize = 4",
		`state = "Paused"`,
		`external_load_balancer_ip_address = "10.0.0.1/24"`)).Fails("validate")
	for _, message := range []string{`"gpu" is not a node type`, "size must be at least 1", "must be at least 8, not 4",
		"one of Running, Stopped", "must be an IP address"} {
		assert.Contains(t, output, message)
	}

	// A new name rebuilds the cluster, and then the description may change too. Naming the default is no change.
	w.Write(clusterConfig("description", "renamed", `description = "new"`) +
		clusterConfig("down", "b", argument("kubernetes_version", "v1.33.10")) +
		clusterConfig("leap", "c", workersOn("CKS")) + clusterConfig("stopped", "d") +
		clusterConfig("no_stop", "e"))
	assert.Equal(t, acctest.Changes{"cloudstack_kubernetes_cluster.description": "replace"}, w.Plan())
	assert.Empty(t, cloud.Writes())
}

func TestAccClusterRefusesArgumentsThatLackTheirCompanion(t *testing.T) {
	const someID = "6f1c0d0e-7b53-4c58-9d0a-3f2f5f0b8a11"
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(clusterConfig("k", "k", "min_size = 1", "max_size = 3", `node_offerings = { ETCD = "CKS" }`,
		argument("network_id", cloud.Network(nil).ID()), `node_templates = { etcd = "`+someID+`" }`,
		`cni_config_details = { a = "b" }`, "as_number = 65000"))
	output := w.Fails("plan")
	for _, key := range []string{
		"min_size", "max_size", "node_offerings.etcd", "node_templates.etcd", "cni_config_details",
		"as_number beside network_id",
	} {
		assert.Contains(t, output, key+" has no effect without")
	}

	t.Log("the bounds may stay beside autoscaling that is switched off, but not when the argument is removed")
	config := func(autoscaling string) string {
		return clusterConfig("k", "k", "min_size = 1", "max_size = 3", "autoscaling_enabled = "+autoscaling)
	}
	w.Write(config("true")).Must("apply", "-auto-approve")
	assert.Contains(t, w.Write(config("null")).Fails("plan"), "Error: min_size has no effect")
	assert.NotContains(t, w.Write(config("false")).Apply(), "has no effect")
	assert.Contains(t, w.Write(config("null")).Fails("plan"), "Error: min_size has no effect")
	assert.Contains(t, w.DropPrivateState().Must("destroy", "-auto-approve"), "1 destroyed")
}

func TestAccClusterThatDriftedBeyondRepairCanBeDestroyed(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	domain, plain := cloud.Domain(), nodeOffering(cloud, nil)
	_, account := cloud.Account(domain, acctest.PlainUser)
	config := func(owner string) string {
		return clusterConfig("upgraded", "a") + clusterConfig("resized", "b") +
			clusterConfig("moved", "c", "allow_stop_for_update = false") +
			clusterConfig("owned", "d", argument("account", owner), argument("domain_id", domain.ID()))
	}
	w := cloud.Workdir(config(account.Text("name")))
	w.Must("apply", "-auto-approve")
	do := func(command, label string, params api.Params) {
		cloud.Do(command+"KubernetesCluster",
			params.With(api.Params{"id": w.ID("cloudstack_kubernetes_cluster." + label)}))
	}
	do("upgrade", "upgraded", api.Params{"kubernetesversionid": versionID(cloud, "v1.34.0")})
	do("scale", "resized", api.Params{"size": "2"})
	do("stop", "resized", nil)
	do("stop", "moved", nil)
	do("scale", "moved", api.Params{"serviceofferingid": plain.ID()})
	do("start", "moved", nil)
	cloud.Do("updateAccount", api.Params{"id": account.ID(), "newname": "renamed"})

	cloud.Sim.ResetRequests()
	output := w.ApplyFails()
	for _, message := range []string{
		"0 to add, 3 to change, 0 to destroy", "can not be downgraded", "Error: size can change only while",
		"Error: a change of service_offering",
	} {
		assert.Contains(t, output, message)
	}
	assert.Equal(t, []string{"upgradeKubernetesCluster"}, cloud.Writes())
	assert.NotContains(t, w.Write(config("renamed")).Plan(), "cloudstack_kubernetes_cluster.owned")
	w.Write(clusterConfig("resized", "b", autoscaled)).Destroy() // It is stopped, and its autoscaling is off.
}

func TestAccClusterOnAServerBefore421(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.20.1.0"})
	plain := nodeOffering(cloud, nil).Text("name")
	w := cloud.Workdir(clusterConfig("k", "old"))
	w.Must("apply", "-auto-approve")
	w.Write(clusterConfig("k", "old", argument("service_offering", plain), "size = 2")).Apply()
	checkNodes(t, cloud, "old", "control "+plain+" Running", "node "+plain+" Running", "node "+plain+" Running")

	output := w.Write(clusterConfig("k", "old", workersOn(plain)) +
		clusterConfig("csi", "csi", "enable_csi = true")).Fails("plan")
	assert.Contains(t, output, "node_offerings needs CloudStack 4.21")
	assert.Contains(t, output, "enable_csi needs CloudStack 4.22")
}
