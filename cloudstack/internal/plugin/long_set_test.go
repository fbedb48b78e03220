package plugin_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/plugin"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A sample is the JSON of a resource's parent argument and of the ways to write a block. In those, # is the block's
// number, and @ the ID of an instance.
type sample struct {
	parent string
	blocks []string
}

func samples(cloud *acctest.Cloud) (byType map[string]sample, instanceID string) {
	network := cloud.Network(api.Params{"networkofferingid": cloud.DualStackOffering("dual").ID()})
	address := cloud.Make("associateIpAddress", "ipaddress", api.Params{"networkid": network.ID()})
	group := cloud.Make("createSecurityGroup", "securitygroup", api.Params{"name": "many"})
	list := cloud.Make("createNetworkACLList", "networkacllist", api.Params{"name": "l", "vpcid": cloud.VPC(nil).ID()})
	traffic := func(cidr string, more ...string) []string {
		return append(more,
			`"protocol": "tcp", "ports": ["8#"], "cidr_list": ["`+cidr+`"]`,
			`"protocol": "TCP", "ports": ["8#-8#"], "cidr_list": ["`+cidr+`"]`,
			`"protocol": "udp", "ports": ["8#", "9#"], "cidr_list": ["`+cidr+`"]`,
			`"protocol": "icmp", "icmp_type": #, "cidr_list": ["`+cidr+`"]`,
			`"protocol": "icmp", "icmp_type": #, "icmp_code": 0, "cidr_list": ["`+cidr+`"]`)
	}
	const noSource, egress = `"protocol": "tcp", "ports": ["8#"]`, `, "traffic_type": "egress"`
	const anyCode = `"protocol": "icmp", "icmp_type": #, "icmp_code": -1, "cidr_list": ["10.1.1.0/25"]`
	const acl = `"rule_number": #, "cidr_list": ["10.0.0.0/8"], `
	const forward = `"virtual_machine_id": "@", "public_port": 8#, `
	parent := func(name string, row acctest.Row) string { return fmt.Sprintf("%q: %q", name, row.ID()) }
	return map[string]sample{
		"cloudstack_firewall":        {parent("ip_address_id", address), traffic("10.1.1.0/25", anyCode)},
		"cloudstack_egress_firewall": {parent("network_id", network), traffic("10.1.1.0/25", noSource, anyCode)},
		"cloudstack_ipv6_firewall":   {parent("network_id", network), traffic("2001:db8::/48", noSource+egress)},
		"cloudstack_security_group_rule": {parent("security_group_id", group),
			traffic("203.0.113.0/24", noSource+egress+`, "user_security_group_list": ["many"]`)},
		"cloudstack_port_forward": {parent("ip_address_id", address), []string{
			forward + `"protocol": "tcp", "private_port": 22`, forward + `"protocol": "udp", "private_port": 53`,
			forward + `"protocol": "TCP", "private_port": 22, "public_end_port": 8#, "private_end_port": 22`,
		}},
		"cloudstack_network_acl_ruleset": {parent("acl_id", list), []string{
			acl + `"protocol": "tcp", "port": "8#"`, acl + `"protocol": "6", "port": "8#", "action": "allow"`,
			acl + `"protocol": "udp", "action": "deny", "description": "Why"` + egress,
			acl + `"protocol": "icmp"`, acl + `"protocol": "icmp", "icmp_type": 8, "icmp_code": 0`,
		}},
	}, cloud.Instance(network, nil).ID()
}

// A trial gives each request to our server and to the bare SDK, and demands the same answer.
type trial struct {
	*testing.T
	ours, sdk  tfprotov5.ProviderServer
	name       string
	built      *schema.Resource
	stateType  cty.Type
	instanceID string
}

func (t trial) encode(value cty.Value) *tfprotov5.DynamicValue {
	encoded, err := msgpack.Marshal(value, t.stateType)
	require.NoError(t, err)
	return &tfprotov5.DynamicValue{MsgPack: encoded}
}

func (t trial) decode(encoded *tfprotov5.DynamicValue, diagnostics []*tfprotov5.Diagnostic) cty.Value {
	for _, d := range diagnostics {
		require.NotEqual(t, tfprotov5.DiagnosticSeverityError, d.Severity, "%s %s", d.Summary, d.Detail)
	}
	value, err := msgpack.Unmarshal(encoded.MsgPack, t.stateType)
	require.NoError(t, err)
	return value
}

func (t trial) same(sdk, ours cty.Value) {
	lines := func(value cty.Value) string { return strings.ReplaceAll(value.GoString(), "cty.ObjectVal", "\n") }
	require.Equal(t, lines(sdk), lines(ours))
}

func (t trial) refresh(state cty.Value) cty.Value {
	read := func(server tfprotov5.ProviderServer) cty.Value {
		response, err := server.ReadResource(t.Context(),
			&tfprotov5.ReadResourceRequest{TypeName: t.name, CurrentState: t.encode(state)})
		require.NoError(t, err)
		return t.decode(response.NewState, response.Diagnostics)
	}
	refreshed := read(t.ours)
	t.same(read(t.sdk), refreshed)
	return refreshed
}

// keepComputed returns a configuration in which what is computed and left out has its stored value.
func keepComputed(attributes tf.Schema, state, config cty.Value) cty.Value {
	values := config.AsValueMap()
	for name, attribute := range attributes {
		if attribute.Computed && values[name].IsNull() {
			values[name] = state.GetAttr(name)
		}
	}
	return cty.ObjectVal(values)
}

// propose does what the CLI does. A block keeps its computed values if it is equal to a stored one in all the others.
func (t trial) propose(state, config cty.Value) cty.Value {
	if state.IsNull() {
		return config
	}
	set := tf.Describe(t.built).LongSet
	inner, _ := t.built.Schema[set].Elem.(*schema.Resource)
	blocks, stored := config.GetAttr(set).AsValueSlice(), state.GetAttr(set).AsValueSlice()
	for i, block := range blocks {
		for _, old := range stored {
			if keepComputed(inner.Schema, old, block).RawEquals(old) {
				blocks[i] = old
			}
		}
	}
	return withSet(keepComputed(t.built.Schema, state, config), set, cty.SetVal(blocks))
}

func (t trial) plan(state, config cty.Value) cty.Value {
	plan := func(server tfprotov5.ProviderServer) cty.Value {
		response, err := server.PlanResourceChange(t.Context(), &tfprotov5.PlanResourceChangeRequest{
			TypeName: t.name, PriorState: t.encode(state), Config: t.encode(config),
			ProposedNewState: t.encode(t.propose(state, config)),
		})
		require.NoError(t, err)
		require.True(t, state.IsNull() || len(response.RequiresReplace) == 0)
		return t.decode(response.PlannedState, response.Diagnostics)
	}
	planned := plan(t.ours)
	t.same(plan(t.sdk), planned)
	return planned
}

func (t trial) apply(state, config cty.Value) cty.Value {
	response, err := t.ours.ApplyResourceChange(t.Context(), &tfprotov5.ApplyResourceChangeRequest{
		TypeName: t.name, PriorState: t.encode(state), Config: t.encode(config),
		PlannedState: t.encode(t.plan(state, config)),
	})
	require.NoError(t, err)
	return t.decode(response.NewState, response.Diagnostics)
}

// withUnknown returns a configuration in which the protocol of one block comes from a resource that does not exist yet.
func withUnknown(config cty.Value, set string) cty.Value {
	blocks := config.GetAttr(set).AsValueSlice()
	blocks[0] = cty.ObjectVal(tf.Merge(blocks[0].AsValueMap(),
		map[string]cty.Value{"protocol": cty.UnknownVal(cty.String)}))
	return withSet(config, set, cty.SetVal(blocks))
}

func withSet(object cty.Value, name string, blocks cty.Value) cty.Value {
	return cty.ObjectVal(tf.Merge(object.AsValueMap(), map[string]cty.Value{name: blocks}))
}

// configure returns the configuration that has these numbered blocks.
func (t trial) configure(s sample, written map[int]string, managed bool) cty.Value {
	var blocks []string
	for _, number := range slices.Sorted(maps.Keys(written)) {
		filled := strings.NewReplacer("#", fmt.Sprint(number), "@", t.instanceID).Replace(written[number])
		blocks = append(blocks, "{"+filled+"}")
	}
	text := fmt.Sprintf("{%s, %q: [%s]}", s.parent, tf.Describe(t.built).LongSet, strings.Join(blocks, ", "))
	if managed {
		text = `{"managed": true, ` + text[1:]
	}
	config, err := ctyjson.Unmarshal([]byte(text), t.stateType)
	require.NoError(t, err)
	return config
}

// rewrite plans the change of a block from each form to every other, since some of them have the same hash. The SDK
// shows such a change only beside another one.
func (t trial) rewrite(s sample) (state cty.Value) {
	state = cty.NullVal(t.stateType)
	for _, from := range s.blocks {
		state = t.apply(state, t.configure(s, map[int]string{1: s.blocks[0], 2: from}, false))
		state = t.refresh(state)
		for _, to := range s.blocks {
			t.plan(state, t.configure(s, map[int]string{2: to}, false))
		}
	}
	return state
}

func (t trial) run(s sample) {
	dice, set := rand.New(rand.NewPCG(19, 0)), tf.Describe(t.built).LongSet //nolint:gosec // Seeded on purpose.
	written, managed := map[int]string{}, false
	edit := func() cty.Value {
		for range dice.IntN(4) {
			if number := 2 + dice.IntN(6); dice.IntN(4) == 0 {
				delete(written, number)
			} else {
				written[number] = s.blocks[dice.IntN(len(s.blocks))]
			}
		}
		written[1], managed = s.blocks[0], t.built.Schema["managed"] != nil && managed != (dice.IntN(6) == 0)
		return t.configure(s, written, managed)
	}
	previous := edit()
	state := t.apply(t.rewrite(s), previous)
	for range 14 {
		config, old := edit(), state
		t.plan(state, config)
		// A failed apply can store blocks as they were written, with their nulls.
		t.plan(withSet(state, set, previous.GetAttr(set)), config)
		state, previous = t.refresh(state), config
		t.plan(state, withUnknown(config, set))
		state = t.apply(state, config)
		t.plan(t.refresh(state), config)
		t.refresh(old) // To the old state, the apply was a change made outside Terraform.
	}
}

func TestAccLongSetsGiveWhatTheSDKGives(t *testing.T) {
	for name, built := range cloudstack.Provider().ResourcesMap {
		if tf.Describe(built).LongSet == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			cloud, provider := acctest.Simulated(t, simulator.Options{}), cloudstack.Provider()
			byType, instanceID := samples(cloud)
			require.Contains(t, byType, name)
			trial{
				T: t, ours: cloud.Configure(plugin.Server(provider, nil)), sdk: schema.NewGRPCProviderServer(provider),
				name: name, built: built, stateType: built.CoreConfigSchema().ImpliedType(), instanceID: instanceID,
			}.run(byType[name])
		})
	}
}
