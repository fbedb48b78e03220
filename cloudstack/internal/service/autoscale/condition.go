package autoscale

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type condition struct {
	identified
	owned
	CounterID string `json:"counterid"`
	Operator  string `json:"relationaloperator"`
	Threshold int    `json:"threshold"`
}

var conditions = api.ListerOf[condition](kinds.AutoScaleCondition)

// Condition is the cloudstack_condition resource.
func Condition() *schema.Resource {
	return tf.Resource{
		Description: "Compares a counter with a threshold, for an autoscale policy.\n\n" + pauseNote,
		Kind:        kinds.AutoScaleCondition, Schema: tf.Merge(conditionSchema(), ownerArguments()),
		Needs:  append(ownerNeeds(), tf.Need{Path: "counter_id", Kind: kinds.AutoScaleCounter}),
		Create: createCondition, Read: readCondition, Update: updateCondition, Delete: deleteCondition,
		Import: tf.Import(kinds.AutoScaleCondition), Plan: planOwner, Timeout: timeout,
	}.Build()
}

func conditionSchema() tf.Schema {
	return tf.Schema{
		"counter_id": rulelist.ParentSchema("counter", "cloudstack_counter"),
		"relational_operator": tf.Required(tf.Choice("How the counter is compared with the threshold: `GT` (greater), "+
			"`GE` (greater or equal), `LT` (less), `LE` (less or equal) or "+
			"`EQ` (equal).", "GT", "GE", "LT", "LE", "EQ")),
		"threshold": {
			Type: schema.TypeInt, Required: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: "The whole number that the counter is compared with, in the counter's unit.",
		},
	}
}

func expandComparison(d tf.Getter) (operator string, threshold int64) {
	return strings.ToUpper(tf.Get[string](d, "relational_operator")), int64(tf.Get[int](d, "threshold"))
}

func createCondition(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := chosenOwner(ctx, m, tf.ConfigOf(d))
	if err != nil {
		return err
	}
	operator, threshold := expandComparison(d)
	p := api.SDK.AutoScale.NewCreateConditionParams(tf.Get[string](d, "counter_id"), operator, threshold)
	_, err = tf.Create(ctx, d, m, api.Creation[condition]{
		Kind: conditions, Request: api.Build(api.SDK.AutoScale.CreateCondition, p).With(owner.Params()), Async: true,
	})
	return err
}

func readCondition(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	c, err := tf.Fetch(ctx, d, m, conditions)
	if err != nil {
		return err
	}
	return tf.Set(d, asWritten(d, flattenCondition(c), "relational_operator"))
}

func flattenCondition(c *condition) tf.Values {
	return tf.Merge(c.flatten(),
		tf.Values{"counter_id": c.CounterID, "relational_operator": c.Operator, "threshold": c.Threshold})
}

func updateCondition(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	users, err := groupsOf(ctx, m.Client, storedOwner(tf.StateOf(d)), func(g *group) bool {
		return slices.ContainsFunc(g.policies(), func(p *policy) bool {
			return slices.Contains(idsOf(p.Conditions), d.Id())
		})
	})
	if err != nil {
		return err
	}
	operator, threshold := expandComparison(d)
	p := api.SDK.AutoScale.NewUpdateConditionParams(d.Id(), operator, threshold)
	return whileDisabled(ctx, m.Client, users, func(ctx context.Context) error {
		return m.Client.Exec(ctx, api.Build(api.SDK.AutoScale.UpdateCondition, p))
	})
}

func deleteCondition(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	request := api.Build(api.SDK.AutoScale.DeleteCondition, api.SDK.AutoScale.NewDeleteConditionParams(d.Id()))
	return deleteUnused(ctx, m.Client, request, func() (names []string, err error) {
		rows, err := policies.List(ctx, m.Client,
			storedOwner(tf.StateOf(d)).Scope().With(api.Params{"conditionid": d.Id()}))
		for _, id := range idsOf(rows) {
			names = append(names, "the autoscale policy "+id)
		}
		return names, err
	})
}

// ConditionSource is the cloudstack_condition data source.
func ConditionSource() *schema.Resource {
	return datasource.Source[condition]{
		Kind: conditions, Attributes: tf.Merge(conditionSchema(), ownerAttributes()), Flatten: withID(flattenCondition),
		Keys: map[string]string{"counter_id": "counterid"},
	}.Singular("Finds a condition of an autoscale policy.")
}
