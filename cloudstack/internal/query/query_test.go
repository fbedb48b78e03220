package query_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/query"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// unlisted are the types without a list block. Each says why in its [tf.Listing].
var unlisted = []string{
	"cloudstack_attach_volume", "cloudstack_gpu_discovery", "cloudstack_network_acl_rule",
	"cloudstack_configuration", "cloudstack_network_service_provider_state",
	"cloudstack_service_offering", "cloudstack_user_keys", "cloudstack_volume",
}

func readyQuery(t *testing.T, name string) string {
	return acctest.ReadFile(t, "../../../website/examples/guides/adopting-a-cloud", name+".tfquery.hcl")
}

func TestEveryTypeIsListedOrAnException(t *testing.T) {
	operator, resources := readyQuery(t, "operator"), cloudstack.Provider().ResourcesMap
	var exceptions []string
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		if query.Arguments(resources[name]) == nil {
			exceptions = append(exceptions, name)
			assert.NotEmpty(t, tf.Describe(resources[name]).List.Unlisted, "%s needs a Kind or a List", name)
		} else {
			assert.Contains(t, operator, `list "`+name+`"`, "operator.tfquery.hcl lacks %s", name)
		}
	}
	assert.ElementsMatch(t, unlisted, exceptions)
}

// list returns a list block. Its settings stand beside provider, and its config in the config block.
func list(typeName, label, settings, config string) string {
	return fmt.Sprintf("list \"cloudstack_%s\" %q {\nprovider = cloudstack\n%s\nconfig {\n%s\n}\n}\n",
		typeName, label, settings, config)
}

func filter(name, value string) string {
	return fmt.Sprintf("filter {\nname = %q\nvalue = %q\n}\n", name, value)
}

// namesByLabel returns the sorted names of the results under the labels of their list blocks.
func namesByLabel(results []acctest.Listed) map[string][]string {
	names := map[string][]string{}
	for _, result := range results {
		label := result.Address[strings.LastIndex(result.Address, ".")+1:]
		names[label] = slices.Sorted(slices.Values(append(names[label], result.Name)))
	}
	return names
}

func TestAccArgumentsNarrowAList(t *testing.T) {
	user, project := acctest.New(t).NeedQuery().Tenant()
	own := user.Network(api.Params{"name": "own"})
	front := user.Network(api.Params{"name": "front", "projectid": project.ID()})
	user.Network(api.Params{"name": "front-2", "projectid": project.ID(), "gateway": "10.1.2.1"})
	user.Do("createTags", api.Params{
		"resourceids": front.ID(), "resourcetype": "Network", "tags[0].key": "tier", "tags[0].value": "web",
	})
	for network, port := range map[string]string{own.ID(): "80", front.ID(): "443"} {
		user.Do("createEgressFirewallRule",
			api.Params{"networkid": network, "protocol": "tcp", "startport": port, "endport": port})
	}
	isolated := filter("type", "Isolated")
	w := user.Workdir("")
	w.WriteFile("main.tfquery.hcl", strings.Join([]string{
		list("network", "all", "", ""),
		list("network", "project", "", fmt.Sprintf("project = %q", project.Text("name"))),
		list("network", "zone", "", fmt.Sprintf("zone = %q\n%s", own.Text("zonename"), isolated)),
		list("network", "elsewhere", "", fmt.Sprintf("zone = %q", project.ID())),
		list("network", "name", "", `name = " Front"`),
		list("network", "tags", "", `tags = { tier = "web" }`),
		list("network", "attribute", "", filter("cidr", `^10\.1\.2\.`)),
		list("network", "both", "", filter("acl_type", "Account")+filter("name", "^o")),
		list("egress_firewall", "rules", "", ""),
		list("egress_firewall", "parent", "", fmt.Sprintf("network_id = %q", own.ID())),
		list("egress_firewall", "block", "", filter("rule.ports", "443")),
	}, ""))
	results, warnings := w.Query()
	assert.Equal(t, map[string][]string{
		"all": {"front", "front-2", "own"}, "project": {"front", "front-2"}, "zone": {"front", "front-2", "own"},
		"name": {"front"}, "tags": {"front"}, "attribute": {"front-2"}, "both": {"own"},
		"rules": {"front", "own"}, "parent": {"own"}, "block": {"front"},
	}, namesByLabel(results))
	assert.Empty(t, warnings)
}

// The state of a listed object never has these, so the list would always be empty.
func TestNoListIsNarrowedByWhatAnImportCannotRead(t *testing.T) {
	resources := cloudstack.Provider().ResourcesMap
	for name, arguments := range map[string][]string{
		"cloudstack_disk": {"snapshot_id"}, "cloudstack_template": {"snapshot_id", "volume_id"},
		"cloudstack_role": {"role_id"}, "cloudstack_vpc_offering": {"service_offering_id"},
	} {
		for _, argument := range arguments {
			assert.Contains(t, resources[name].Schema, argument, name)
			assert.NotContains(t, query.Arguments(resources[name]), argument, name)
		}
	}
}

func TestAccAnOfferingIsListedInEachOfItsZones(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{}).NeedQuery()
	zones := []string{cloud.Zone().ID()}
	for _, name := range []string{"second", "third"} {
		zones = append(zones, cloud.Make("createZone", "zone", api.Params{
			"name": name, "networktype": "Advanced", "dns1": "192.0.2.53", "internaldns1": "192.0.2.53",
		}).ID())
	}
	cloud.Make("createVPCOffering", "vpcoffering", api.Params{
		"name": "shared", "displaytext": "shared", "supportedservices": "Dhcp", "zoneid": zones[0] + "," + zones[1],
	})
	var blocks strings.Builder
	for i, id := range zones {
		blocks.WriteString(list("vpc_offering", fmt.Sprint("zone", i), "", fmt.Sprintf("zone = %q", id)))
	}
	w := cloud.Workdir("")
	w.WriteFile("main.tfquery.hcl", blocks.String())
	results, _ := w.Query()
	assert.Equal(t, map[string][]string{"zone0": {"shared"}, "zone1": {"shared"}}, namesByLabel(results))
}

func TestAccBadListBlocksAreExplained(t *testing.T) {
	w := acctest.Simulated(t, simulator.Options{Version: "4.20"}).NeedQuery().Workdir("")
	w.WriteFile("main.tfquery.hcl", list("network", "a", "", filter("name", "("))+
		list("account", "b", "", filter("password", "x"))+list("nic", "c", "", `virtual_machine_id = "web"`))
	output := w.Fails("query")
	for _, text := range []string{"not a regular expression", "which is secret", "Names are not accepted"} {
		assert.Contains(t, output, text)
	}
	w.WriteFile("main.tfquery.hcl", list("network", "a", "", `project = "nobody"`))
	assert.Contains(t, w.Fails("query"), `project: found no project named "nobody"`)

	w.WriteFile("main.tfquery.hcl", list("gpu_card", "a", "", "")+list("disk_offering", "b", "", filter("nmae", "S")))
	results, warnings := w.Query()
	assert.Empty(t, results)
	assert.Regexp(t, `cloudstack_gpu_card is not listed: .*4\.21`, warnings)
	assert.Regexp(t, `has the field nmae. The attributes are: .* name,`, warnings)
}

func addOfferings(cloud *acctest.Cloud, count int) {
	for i := range count {
		cloud.Do("createServiceOffering", api.Params{
			"name": fmt.Sprint("many-", i), "displaytext": "One of many", "cpunumber": "1", "cpuspeed": "500",
			"memory": fmt.Sprint(512 + i),
		})
	}
	cloud.Sim.ResetRequests()
}

func TestAccOfferingsShareTheirReads(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{}).NeedQuery()
	addOfferings(cloud, 500)
	w := cloud.Workdir("")
	w.WriteFile("main.tfquery.hcl",
		list("service_offering_fixed", "all", "limit = 1000\ninclude_resource = true", filter("name", "^many-")))
	results, warnings := w.Query()
	assert.Empty(t, warnings)
	require.Len(t, results, 500)
	for _, result := range results {
		assert.Equal(t, result.Name, fmt.Sprint("many-", result.Object["memory"].(float64)-512))
	}
	assert.LessOrEqual(t, len(cloud.Sim.Requests()), 15, cloud.Sim.Requests())
}

func TestAccLimitEndsThePagingAndWarns(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 5}).NeedQuery()
	addOfferings(cloud, 400)
	w := cloud.Workdir("")
	w.Env = append(w.Env, "CLOUDSTACK_SHARED_READS=false")
	w.WriteFile("main.tfquery.hcl", list("service_offering_fixed", "cut", "limit = 12", "")+
		list("disk_offering", "exact", "limit = 1", `name = "Small"`))
	results, warnings := w.Query()
	assert.Len(t, namesByLabel(results)["cut"], 12)
	assert.Equal(t, []string{"Small"}, namesByLabel(results)["exact"])
	assert.Regexp(t, `^The list is cut short: .* limit of 12\..*\n$`, warnings)
	for _, request := range cloud.Sim.Requests() {
		assert.NotEqual(t, "40", request.Params.Get("page"), "pages far past the limit were fetched")
	}
}

func TestAccStateGainsAnIdentity(t *testing.T) {
	cloud := acctest.New(t).NeedCLI("1.12", "")
	w := cloud.Workdir(`resource "cloudstack_ssh_keypair" "k" { name = %q }`, acctest.Name())
	w.Must("apply", "-auto-approve")
	identity := regexp.MustCompile(`"identity": \{\s*"id": "([^"]+)"\s*\},`)
	stored := func() string { return w.StateText() }
	// A key pair's ID is its name, which other owners can have too.
	require.Contains(t, identity.FindString(stored()), w.State()["cloudstack_ssh_keypair.k"]["keypair_id"])

	w.WriteFile("terraform.tfstate", identity.ReplaceAllString(stored(), ""))
	w.NoChanges("-refresh=false")
	assert.Contains(t, w.Must("apply", "-auto-approve"), "No changes")
	assert.Regexp(t, identity, stored())
}

func TestAccAFailedClusterIsAdopted(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{}).NeedCLI("1.15", "")
	offering := cloud.Make("createServiceOffering", "serviceoffering", api.Params{
		"name": "too many GPUs", "displaytext": "x", "cpunumber": "2", "cpuspeed": "500", "memory": "2048",
		"vgpuprofileid": cloud.Named("listVgpuProfiles", "vgpuprofile", "sim-8q").ID(), "gpucount": "64",
	})
	_, err := cloud.Try("createKubernetesCluster", api.Params{
		"name": "k", "zoneid": cloud.Zone().ID(), "size": "1",
		"serviceofferingid":   offering.ID(),
		"kubernetesversionid": cloud.List("listKubernetesSupportedVersions", "kubernetessupportedversion", nil)[0].ID(),
	})
	require.Error(t, err)
	results, _ := cloud.Workdir("").Adopt(list("kubernetes_cluster", "all", "", filter("state", "Error")))
	assert.Len(t, results, 1)
}
