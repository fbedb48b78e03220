package autoscale

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type counter struct {
	identified
	Name     string `json:"name"`
	Source   string `json:"source"`
	Value    string `json:"value"`
	Provider string `json:"provider"`
}

var counters = api.ListerOf[counter](kinds.AutoScaleCounter)

// Counter is the cloudstack_counter resource.
func Counter() *schema.Resource {
	return tf.Resource{
		Description: "A measurement that the conditions of an autoscale policy can compare with a threshold. Only a " +
			"root admin can create one. CloudStack comes with counters for CPU, memory, traffic and connections, " +
			"which the `cloudstack_counter` data source finds.",
		Kind: kinds.AutoScaleCounter, Schema: counterSchema(),
		Create: createCounter, Read: readCounter, Delete: deleteCounter, Import: tf.Import(kinds.AutoScaleCounter),
		List: counterListing, Timeout: timeout,
	}.Build()
}

// counterListing goes by the names, because nothing else in a row tells a built-in counter.
var counterListing = tf.Listing{
	Keep: []tf.RowTest{tf.Unless("name", "VM CPU - average percentage", "VM Memory - average percentage",
		"Public Network - mbps received per vm", "Public Network - mbps transmit per vm",
		"Load Balancer - average connections per vm", "Linux User CPU - percentage", "Linux System CPU - percentage",
		"Linux CPU Idle - percentage", "Response Time - microseconds", "Linux User CPU - percentage - native",
		"Linux User RAM - percentage - native")},
	Note: "The counters that come with CloudStack are left out.",
}

func counterSchema() tf.Schema {
	text := func(description string) *schema.Schema {
		argument := tf.RequiredText(description)
		argument.ForceNew = true
		return argument
	}
	provider := text("The load balancer provider that the counter is for, such as `VirtualRouter`, " +
		"`VpcVirtualRouter` or `Netscaler`.")
	provider.DiffSuppressFunc = tf.IgnoreCase
	return tf.Schema{
		"name": text("Name of the counter."),
		"source": tf.ForceNew(tf.Required(tf.Choice("Where the measurement comes from: `CPU`, `MEMORY`, "+
			"`VIRTUALROUTER`, `SNMP` or `NETSCALER`.", "CPU", "MEMORY", "VIRTUALROUTER", "SNMP", "NETSCALER"))),
		"value":            text("What the source measures, such as `vm.cpu.average.percentage` or an SNMP object ID."),
		"counter_provider": provider,
	}
}

func createCounter(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.AutoScale.NewCreateCounterParams(tf.Get[string](d, "name"), tf.Get[string](d, "counter_provider"),
		strings.ToUpper(tf.Get[string](d, "source")), tf.Get[string](d, "value"))
	_, err := tf.Create(ctx, d, m, api.Creation[counter]{
		Kind: counters, Request: api.Build(api.SDK.AutoScale.CreateCounter, p), Async: true,
	})
	return err
}

func readCounter(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	c, err := counters.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, asWritten(d, flattenCounter(c), "source", "counter_provider"))
}

func flattenCounter(c *counter) tf.Values {
	return tf.Values{"name": c.Name, "source": c.Source, "value": c.Value, "counter_provider": c.Provider}
}

func deleteCounter(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	request := api.Build(api.SDK.AutoScale.DeleteCounter, api.SDK.AutoScale.NewDeleteCounterParams(d.Id()))
	return deleteUnused(ctx, m.Client, request, func() (names []string, err error) {
		rows, err := conditions.List(ctx, m.Client,
			api.EveryOwner().With(api.Params{"counterid": d.Id()}))
		for _, id := range idsOf(rows) {
			names = append(names, "the condition "+id)
		}
		return names, err
	})
}

// CounterSource is the cloudstack_counter data source.
func CounterSource() *schema.Resource {
	return datasource.Source[counter]{
		Kind: counters, Attributes: counterSchema(), Flatten: withID(flattenCounter),
		Keys: map[string]string{"name": "name", "value": "", "source": "", "counter_provider": ""},
	}.Singular("Finds a counter for the conditions of an autoscale policy. CloudStack has a counter of the same name " +
		"for each load balancer provider, so also set `counter_provider`: `VirtualRouter` for an isolated network, " +
		"or `VpcVirtualRouter` for a tier of a VPC.")
}
