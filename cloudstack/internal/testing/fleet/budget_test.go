package fleet

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	// budget is how many requests an empty plan of any number of objects of one type may cost, besides further pages.
	budget = 15
	// refreshes are enough for every shared listing to be in use halfway through.
	refreshes = 24
)

// listedByParent names the requests that a type may send once for each parent, because the API has no wider list.
var listedByParent = map[string]string{
	"cloudstack_configuration": "listConfigurations",
	// No list is sure to hold the template of an instance, so each different template is asked for once.
	"cloudstack_instance":            "listTemplates",
	"cloudstack_instance_schedule":   "listVMSchedule",
	"cloudstack_template_permission": "listTemplatePermissions",
	"cloudstack_limits":              "listResourceLimits",
	"cloudstack_loadbalancer_rule":   "listLoadBalancerRuleInstances listLBStickinessPolicies listSslCerts",
	"cloudstack_project":             "listProjectAccounts",
	"cloudstack_project_member":      "listProjectAccounts",
	"cloudstack_traffic_type":        "listTrafficTypes",
	"cloudstack_user_keys":           "listUserKeys",
}

type storedResource struct {
	Mode, Type, Name string
	Instances        []struct {
		Version    int64 `json:"schema_version"`
		Attributes json.RawMessage
	}
}

// One object that is refreshed again and again stands for many objects of its type. If the later refreshes send
// nothing, and every question about the object is backed by a listing without it, then more objects only add pages.
func TestAccRefreshOfAnyTypeStaysInBudget(t *testing.T) {
	cloud := quietCloud(t, simulator.Options{})
	w := fleetIn(t, cloud)
	w.Must(create...)
	var state struct{ Resources []storedResource }
	require.NoError(t, json.Unmarshal([]byte(acctest.ReadFile(t, w.Dir, stateFile)), &state))

	used, unmeasured := map[string]bool{}, maps.Clone(cloudstack.Provider().ResourcesMap)
	for _, r := range state.Resources {
		if r.Mode != "managed" || len(r.Instances) == 0 {
			continue
		}
		delete(unmeasured, r.Type)
		name, excused := r.Type+"."+r.Name, strings.Fields(listedByParent[r.Type])
		early, late := refreshOften(t, cloud, r)
		perObject := commandsOf(late)
		perObject = append(perObject, askedOnlyByParent(early, identifiersOf(t, r))...)
		for _, command := range slices.Compact(slices.Sorted(slices.Values(perObject))) {
			used[r.Type+" "+command] = true
			if !slices.Contains(excused, command) {
				t.Errorf("%s sends %s for each object. Read through Lister.Get or Lister.ListBy. If the API lists "+
					"only by parent, use Lister.ListShared and add the command to listedByParent", name, command)
			}
		}
		counted := slices.DeleteFunc(commandsOf(early), func(c string) bool { return slices.Contains(perObject, c) })
		assert.LessOrEqual(t, len(counted), budget, "%s: %v", name, counted)
	}
	assert.Empty(t, slices.Sorted(maps.Keys(unmeasured)), "the fleet has no object of these types")
	for name, commands := range listedByParent {
		for command := range strings.FieldsSeq(commands) {
			assert.True(t, used[name+" "+command], "%s needs no exception for %s", name, command)
		}
	}
}

// refreshOften returns the requests of the first and the second half of the refreshes, in a new run of the provider.
// A plan follows each refresh, since its checks may ask the server too.
func refreshOften(t *testing.T, cloud *acctest.Cloud, r storedResource) (early, late []simulator.Request) {
	server := cloud.Configure(cloudstack.Server())
	stored, err := server.UpgradeResourceState(t.Context(), &tfprotov5.UpgradeResourceStateRequest{
		TypeName: r.Type, Version: r.Instances[0].Version,
		RawState: &tfprotov5.RawState{JSON: r.Instances[0].Attributes},
	})
	require.NoError(t, err)
	config := configOf(t, r.Type, stored.UpgradedState)
	half := func() []simulator.Request {
		cloud.Sim.ResetRequests()
		for range refreshes / 2 {
			read, err := server.ReadResource(t.Context(),
				&tfprotov5.ReadResourceRequest{TypeName: r.Type, CurrentState: stored.UpgradedState})
			require.NoError(t, err)
			planned, err := server.PlanResourceChange(t.Context(), &tfprotov5.PlanResourceChangeRequest{
				TypeName: r.Type, PriorState: read.NewState, ProposedNewState: read.NewState, Config: config,
			})
			require.NoError(t, err)
			for _, d := range slices.Concat(read.Diagnostics, planned.Diagnostics) {
				require.NotEqual(t, tfprotov5.DiagnosticSeverityError, d.Severity, "%s: %s", r.Type, d.Summary)
			}
		}
		return cloud.Sim.Requests()
	}
	return half(), half()
}

// configOf returns a configuration that asks for what a state has.
func configOf(t *testing.T, typeName string, state *tfprotov5.DynamicValue) *tfprotov5.DynamicValue {
	built := cloudstack.Provider().ResourcesMap[typeName]
	stateType := built.CoreConfigSchema().ImpliedType()
	stored, err := msgpack.Unmarshal(state.MsgPack, stateType)
	require.NoError(t, err)
	values := stored.AsValueMap()
	for name, attribute := range built.Schema {
		isEmptyText := attribute.Type == schema.TypeString && !tf.NewConfig(stored).Given(name)
		if attribute.Computed && !attribute.Optional || isEmptyText {
			values[name] = cty.NullVal(values[name].Type())
		}
	}
	encoded, err := msgpack.Marshal(cty.ObjectVal(values), stateType)
	require.NoError(t, err)
	return &tfprotov5.DynamicValue{MsgPack: encoded}
}

// identifiersOf returns what tells the object from others of its type: its ID, its name, and the IDs of its parents.
func identifiersOf(t *testing.T, r storedResource) (identifiers []string) {
	var attributes map[string]any
	require.NoError(t, json.Unmarshal(r.Instances[0].Attributes, &attributes))
	arguments := cloudstack.Provider().ResourcesMap[r.Type].Schema
	for name, value := range attributes {
		text, _ := value.(string)
		isParent := api.IsUUID(text) && arguments[name].Required && arguments[name].ForceNew && name != "zone_id"
		if text != "" && (name == "id" || name == "name" || name == "template" || isParent) {
			identifiers = append(identifiers, text)
		}
	}
	return identifiers
}

// askedOnlyByParent returns the commands that were never sent without one of the identifiers, or a UUID inside one.
func askedOnlyByParent(requests []simulator.Request, identifiers []string) []string {
	wide := commandsOf(slices.DeleteFunc(slices.Clone(requests), func(request simulator.Request) bool {
		for key := range request.Params {
			value := request.Params.Get(key)
			if slices.ContainsFunc(identifiers, func(identifier string) bool {
				return value == identifier || api.IsUUID(value) && strings.Contains(identifier, value)
			}) {
				return true
			}
		}
		return false
	}))
	return slices.DeleteFunc(commandsOf(requests), func(command string) bool { return slices.Contains(wide, command) })
}

func commandsOf(requests []simulator.Request) []string {
	commands := make([]string, len(requests))
	for i, request := range requests {
		commands[i] = request.Command
	}
	return commands
}
