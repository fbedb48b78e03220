package fleet

import (
	"cmp"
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
	lists "terraform-provider-cloudstack/cloudstack/internal/query"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// listedAs names the type under which the objects of a type without a list block appear.
var listedAs = map[string]string{
	"cloudstack_service_offering": "cloudstack_service_offering_fixed",
	"cloudstack_volume":           "cloudstack_disk",
	"cloudstack_network_acl_rule": "cloudstack_network_acl_ruleset",
}

var typeInAddress = regexp.MustCompile(`(cloudstack_\w+)\.\w+(\[.*\])?$`)

// An adoptable is a resource of the fleet, as a query would give it.
type adoptable struct{ typeName, id string }

// adoptables returns the managed resources of a state by their addresses.
func adoptables(state acctest.State) map[string]adoptable {
	found, resources := map[string]adoptable{}, cloudstack.Provider().ResourcesMap
	for address, attributes := range state {
		if match := typeInAddress.FindStringSubmatch(address); match != nil && isManaged(address) {
			found[address] = adoptable{match[1], attributes[cmp.Or(tf.Describe(resources[match[1]]).Identity, "id")]}
		}
	}
	return found
}

func readyQuery(t *testing.T, name string) string {
	root, err := acctest.Root()
	require.NoError(t, err)
	return acctest.ReadFile(t, root, "website", "examples", "guides", "adopting-a-cloud", name+".tfquery.hcl")
}

// checkResults demands that a query finds what the fleet's configuration made, for the types that the query names,
// and besides only what was there before. That rules out all that the server made for the fleet.
func checkResults(t *testing.T, query string, made map[string]adoptable, before, after []acctest.Listed) {
	left := map[adoptable]string{}
	for _, result := range after {
		left[adoptable{result.Type, result.Identity.ID}] = result.Name
	}
	assert.Len(t, left, len(after), "an object is listed twice")
	for _, result := range before {
		delete(left, adoptable{result.Type, result.Identity.ID})
	}
	for address, resource := range made {
		resource.typeName = cmp.Or(listedAs[resource.typeName], resource.typeName)
		listed := slices.ContainsFunc(after, func(result acctest.Listed) bool {
			return resource == adoptable{result.Type, result.Identity.ID}
		})
		assert.True(t, listed || !strings.Contains(query, `"`+resource.typeName+`"`), "%s is not listed", address)
		delete(left, resource)
	}
	assert.Empty(t, left, "listed, but made by no resource")
}

// checkArguments demands that a list block finds each resource by each single value that the resource has for one of
// the block's arguments.
func checkArguments(t *testing.T, cloud *acctest.Cloud, state acctest.State) {
	var blocks strings.Builder
	type search struct{ id, what string }
	searches, resources := map[string]search{}, cloudstack.Provider().ResourcesMap
	for address, r := range adoptables(state) {
		for argument := range lists.Arguments(resources[r.typeName]) {
			value := cmp.Or(state[address][argument+"_id"], state[address][argument])
			if value == "" {
				continue
			}
			name := fmt.Sprintf("s%d", len(searches))
			searches["list."+r.typeName+"."+name] = search{r.id, address + " by " + argument}
			fmt.Fprintf(&blocks, "list %q %q {\n  provider = cloudstack\n  config {\n    %s = %q\n  }\n}\n",
				r.typeName, name, argument, value)
		}
	}
	require.NotEmpty(t, searches)
	w := cloud.Workdir("")
	w.WriteFile("main.tfquery.hcl", blocks.String())
	results, _ := w.Query()
	for _, result := range results {
		if searches[result.Address].id == result.Identity.ID {
			delete(searches, result.Address)
		}
	}
	for _, missed := range searches {
		t.Errorf("a list block does not find %s", missed.what)
	}
}

func TestAccFleetIsAdoptedByAnOperator(t *testing.T) {
	cloud, query := quietCloud(t, simulator.Options{}).NeedQuery(), readyQuery(t, "operator")
	fleet, adopter := fleetIn(t, cloud), cloud.Workdir("")
	adopter.WriteFile("main.tfquery.hcl", query)
	before, _ := adopter.Query()
	fleet.Must(create...)
	made := adoptables(fleet.State())

	cloud.Sim.ResetRequests()
	after, warnings := adopter.Adopt(query)
	assert.Empty(t, warnings)
	checkResults(t, query, made, before, after)
	checkArguments(t, cloud, fleet.State())
	instances := regexp.MustCompile(`(?ms)^resource "cloudstack_instance" .*?^}`).
		FindAllString(acctest.ReadFile(t, adopter.Dir, "generated.tf"), -1)
	require.NotEmpty(t, instances)
	assert.NotRegexp(t, `power_state += "`, instances, "it would undo a schedule")

	// The types without a list block import by their identities too.
	var blocks strings.Builder
	for i, address := range slices.Sorted(maps.Keys(made)) {
		if r := made[address]; !strings.Contains(query, `"`+r.typeName+`"`) {
			fmt.Fprintf(&blocks, "import {\n  to = %s.r%d\n  identity = { id = %q }\n}\n", r.typeName, i, r.id)
		}
	}
	assert.Empty(t, cloud.Workdir("").Write(blocks.String()).Plan("-generate-config-out=generated.tf"))
	assert.Empty(t, cloud.Writes())
}

func TestAccFleetIsAdoptedByATeam(t *testing.T) {
	cloud, query := quietCloud(t, simulator.Options{}).NeedQuery(), readyQuery(t, "team")
	user, account := cloud.Account(cloud.Named("listDomains", "domain", "ROOT"), acctest.PlainUser)
	project := cloud.Make("createProject", "project", api.Params{
		"name": "team", "account": account.Text("name"), "domainid": account.Text("domainid"),
	})
	fleet := fleetIn(t, cloud)
	fleet.Env = append(fleet.Env, "CLOUDSTACK_PROJECT=team")
	fleet.Must(create...)
	state := fleet.State()
	made := adoptables(state)
	maps.DeleteFunc(made, func(address string, r adoptable) bool {
		owner, told := state[address]["project_id"]
		onlyForAdmins := r.typeName == "cloudstack_private_gateway" && state[address]["vlan"] != ""
		return told && owner != project.ID() || onlyForAdmins
	})

	after, warnings := user.Workdir("").Adopt(query, "-var=project=team")
	assert.Empty(t, warnings)
	checkResults(t, query, made, nil, after)
}

func TestAccFleetIsAdoptedOn418(t *testing.T) {
	cloud := quietCloud(t, simulator.Options{Version: "4.18"}).NeedQuery()
	fleetIn(t, cloud).Must(create...)
	results, warnings := cloud.Workdir("").Adopt(readyQuery(t, "operator"))
	assert.True(t, slices.ContainsFunc(results, func(r acctest.Listed) bool { return r.Type == "cloudstack_instance" }))
	assert.Contains(t, warnings, "cloudstack_gpu_card is not listed")
}
