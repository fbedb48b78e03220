package kubernetes_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const scenarioDir = "../../../testdata/scenarios/vpc-kubernetes"

func TestAccScenarioVPCKubernetes(t *testing.T) {
	cloud := clusterCloud(t)
	w := cloud.Workdir(acctest.ReadFile(t, scenarioDir, "main.tf"))
	// Side by side, the rules could be made after the service's, and would then not be renumbered.
	w.Must("apply", "-auto-approve", "-target=cloudstack_network_acl_rule.nodes")
	w.Apply()
	checkScenario(t, cloud, w)
}

func TestAccScenarioVPCKubernetesInOneApply(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(acctest.ReadFile(t, scenarioDir, "main.tf"))
	w.Apply()
	checkScenario(t, cloud, w)
}

// The state is not a recording. It is put together from the official v0.5.0's samples of the same types, once for
// each order in which that version may store two rules.
func TestAccScenarioVPCKubernetesFromOfficialState(t *testing.T) {
	state := acctest.ReadFile(t, "testdata", "scenario.tfstate")
	twoRules := regexp.MustCompile(`(?s)(\{\s+"action".*?"SSH_RULE_ID"\s+\}\s+\}),\s+(\{.*?"ICMP_RULE_ID"\s+\}\s+\})`)
	require.Regexp(t, twoRules, state)
	for order, state := range map[string]string{"as written": state,
		"reversed": twoRules.ReplaceAllString(state, "$2, $1")} {
		t.Run(order, func(t *testing.T) {
			cloud, dir := acctest.Simulated(t, simulator.Options{}), t.TempDir()
			for name, content := range map[string]string{"main.tf": acctest.ReadFile(t, scenarioDir, "main.tf"),
				"terraform.tfstate": state} {
				require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
			}
			w := cloud.Official(dir, makeScenario(cloud)...)
			w.NoChanges()
			checkScenario(t, cloud, w)
		})
	}
}

// makeScenario builds the scenario as the official provider does, and returns the state's placeholders with their
// values.
func makeScenario(cloud *acctest.Cloud) []string {
	vpc := makeVPC(cloud, "platform")
	acl := cloud.Make("createNetworkACLList", "networkacllist",
		api.Params{"name": "platform-nodes", "description": "platform-nodes", "vpcid": vpc.ID()})
	rule := api.Params{"aclid": acl.ID(), "cidrlist": vpc.Text("cidr")}
	ssh := cloud.Make("createNetworkACL", "networkacl",
		rule.With(api.Params{"protocol": "tcp", "startport": "22", "endport": "22"}))
	icmp := cloud.Make("createNetworkACL", "networkacl",
		rule.With(api.Params{"protocol": "icmp", "icmptype": "0", "icmpcode": "0"}))
	tier := makeNetwork(cloud, acctest.TierOffering,
		api.Params{"name": "platform-nodes", "vpcid": vpc.ID(), "aclid": acl.ID()})
	made := makeCluster(cloud, api.Params{
		"name": "platform", "description": "One control node and one worker", "networkid": tier.ID(),
		"kubernetesversionid": versionID(cloud, "v1.33.1"),
	})
	sourceNAT := cloud.One("listPublicIpAddresses", "publicipaddress",
		api.Params{"vpcid": vpc.ID(), "issourcenat": "true"})
	return []string{
		"VPC_ID", vpc.ID(), "ACL_ID", acl.ID(), "SSH_RULE_ID", ssh.ID(), "ICMP_RULE_ID", icmp.ID(), "TIER_ID",
		tier.ID(), "CLUSTER_ID", made.ID(),
		"SOURCE_NAT_IP", sourceNAT.Text("ipaddress"),
	}
}

// checkScenario takes an applied scenario through the move from ports to port, and destroys it.
func checkScenario(t *testing.T, cloud *acctest.Cloud, w *acctest.Workdir) {
	t.Helper()
	const rulesAddress = "cloudstack_network_acl_rule.nodes"
	vpcID, aclID, tierID := w.ID("cloudstack_vpc.platform"), w.ID(rulesAddress), w.ID("cloudstack_network.nodes")
	clusterID := w.ID("cloudstack_kubernetes_cluster.platform")
	listRules := func() []acctest.Row { return cloud.List("listNetworkACLs", "networkacl", api.Params{"aclid": aclID}) }
	before, numbered := listRules(), map[string]string{}
	for _, rule := range before {
		numbered[rule.Text("number")] = rule.Text("protocol") + rule.Text("startport")
	}
	require.Equal(t, map[string]string{"1": "TCP22", "2": "TCP6443", "3": "tcp22", "4": "icmp"}, numbered)

	config := acctest.ReadFile(t, scenarioDir, "main.tf")
	require.Contains(t, config, `ports        = ["22"]`)
	w.Write(strings.Replace(config, `ports        = ["22"]`, `port         = "22"`, 1))
	assert.Contains(t, []acctest.Changes{{}, {rulesAddress: "update"}}, w.Plan())
	if cloud.Sim != nil {
		cloud.Sim.ResetRequests()
	}
	w.Apply()
	if cloud.Sim != nil {
		assert.Empty(t, cloud.Writes())
	}
	assert.Equal(t, before, listRules())
	w.Check("output", acctest.Attributes{"cluster_id": clusterID})
	ip := cloud.One("listPublicIpAddresses", "publicipaddress", api.Params{"associatednetworkid": tierID})
	w.Check("cloudstack_kubernetes_cluster.platform", acctest.Attributes{"ip_address": ip.Text("ipaddress")})
	// The server ignores a deleted VPC as a filter, and others may take its addresses at once.
	allocations := func(filters api.Params) (found []string) {
		for _, row := range cloud.List("listPublicIpAddresses", "publicipaddress", filters) {
			found = append(found, row.ID()+" since "+row.Text("allocated"))
		}
		return found
	}
	held := allocations(api.Params{"vpcid": vpcID})
	require.Len(t, held, 2)

	w.Destroy()
	assert.Empty(t, listClusters(cloud, api.Params{"id": clusterID}))
	checkNodes(t, cloud, "platform")
	assert.Empty(t, listRules())
	assert.Empty(t, cloud.List("listNetworkACLLists", "networkacllist", api.Params{"id": aclID}))
	assert.Empty(t, cloud.List("listNetworks", "network", api.Params{"id": tierID}))
	for _, allocation := range allocations(nil) {
		assert.NotContains(t, held, allocation)
	}
	assert.Empty(t, cloud.List("listVPCs", "vpc", api.Params{"id": vpcID}))
}
