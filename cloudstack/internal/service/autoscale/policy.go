package autoscale

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type policy struct {
	identified
	owned
	Name       string       `json:"name"`
	Action     string       `json:"action"`
	Duration   int          `json:"duration"`
	QuietTime  int          `json:"quiettime"`
	Conditions []*condition `json:"conditions"`
}

var policies = api.ListerOf[policy](kinds.AutoScalePolicy)

const (
	scaleUp   = "SCALEUP"
	scaleDown = "SCALEDOWN"
)

// Policy is the cloudstack_autoscale_policy resource.
func Policy() *schema.Resource {
	return tf.Resource{
		Description: "Tells an autoscale group when to add or to remove one instance. A policy belongs to the owner " +
			"of its conditions.\n\n" + pauseNote,
		Kind: kinds.AutoScalePolicy, Schema: policySchema(),
		Needs:  []tf.Need{{Path: "condition_ids", Kind: kinds.AutoScaleCondition}},
		Create: createPolicy, Read: readPolicy, Update: updatePolicy, Delete: deletePolicy,
		Import: tf.Import(kinds.AutoScalePolicy), Plan: planPolicy, Timeout: timeout,
	}.Build()
}

func policySchema() tf.Schema {
	return tf.Merge(ownerAttributes(), tf.Schema{
		"name": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Name of the policy. It can be changed, but not removed.",
		},
		"action": tf.ForceNew(tf.Required(tf.Choice(
			"`SCALEUP` adds an instance, and `SCALEDOWN` removes one.", scaleUp, scaleDown))),
		"condition_ids": idSet("cloudstack_condition",
			"IDs of the conditions that must all be true. No two of them may have the same counter."),
		"duration": {
			Type: schema.TypeInt, Required: true, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
			Description: "The number of seconds over which each counter is averaged. It must be at least the " +
				"`interval` of every group that uses the policy.",
		},
		"quiet_time": {
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: "The number of seconds to wait after the group has scaled, before the policy can act " +
				"again. If you leave it out, a new policy waits 300 seconds.",
		},
	})
}

func planPolicy(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	duration, state := tf.ConfigOf(d).Int("duration"), tf.StateOf(d)
	if duration == 0 || duration >= state.Int("duration") || tf.Changing(d, "action") || !m.Client.Configured() {
		return nil
	}
	users, err := groupsWithPolicy(ctx, m.Client, state)
	for _, g := range users {
		if g.Interval > duration {
			tf.Warn(ctx, fmt.Sprintf("The interval of the autoscale group %q is shortened", g.Name),
				"A group's interval cannot be longer than the duration of its policies, so it goes from %d seconds "+
					"to at most %d.", g.Interval, duration)
		}
	}
	return err
}

func groupsWithPolicy(ctx context.Context, c *api.Client, state tf.Config) ([]*group, error) {
	owner := storedOwner(state)
	if !state.Given("domain_id") { // The official provider's state does not name a policy's owner.
		p, err := policies.Get(ctx, c, state.String("id"))
		if err != nil {
			return nil, err
		}
		owner = p.owner()
	}
	return groupsOf(ctx, c, owner, func(g *group) bool {
		return slices.Contains(idsOf(g.policies()), state.String("id"))
	})
}

func createPolicy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.AutoScale.NewCreateAutoScalePolicyParams(strings.ToUpper(tf.Get[string](d, "action")),
		tf.Strings(d, "condition_ids"), tf.Get[int](d, "duration"))
	tf.SetGiven(p.SetName, tf.Get[string](d, "name"))
	if tf.ConfigOf(d).Has("quiet_time") {
		p.SetQuiettime(tf.Get[int](d, "quiet_time"))
	}
	_, err := tf.Create(ctx, d, m, api.Creation[policy]{
		Kind: policies, Request: api.Build(api.SDK.AutoScale.CreateAutoScalePolicy, p), Async: true,
	})
	return err
}

func readPolicy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p, err := tf.Fetch(ctx, d, m, policies)
	if err != nil {
		return err
	}
	return tf.Set(d, asWritten(d, flattenPolicy(p), "action"))
}

func flattenPolicy(p *policy) tf.Values {
	return tf.Merge(p.flatten(), tf.Values{
		"name": p.Name, "action": p.Action, "duration": p.Duration, "quiet_time": p.QuietTime,
		"condition_ids": idsOf(p.Conditions),
	})
}

// updatePolicy also shortens the intervals that are longer than the new duration. Terraform updates a group only after
// its policies, and the server refuses a duration below an interval, so the two could otherwise never go down together.
func updatePolicy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	users, err := groupsWithPolicy(ctx, m.Client, tf.StateOf(d))
	if err != nil {
		return err
	}
	duration := tf.Get[int](d, "duration")
	p := api.SDK.AutoScale.NewUpdateAutoScalePolicyParams(d.Id())
	p.SetDuration(duration)
	tf.SetGiven(p.SetName, tf.Get[string](d, "name"))
	if d.HasChange("quiet_time") {
		p.SetQuiettime(tf.Get[int](d, "quiet_time"))
	}
	if d.HasChange("condition_ids") {
		p.SetConditionids(tf.Strings(d, "condition_ids"))
	}
	return whileDisabled(ctx, m.Client, users, func(ctx context.Context) error {
		tooSlow := slices.DeleteFunc(slices.Clone(users), func(g *group) bool { return g.Interval <= duration })
		return api.FinishOrUndo(ctx, func(ctx context.Context) error {
			if err := setIntervals(ctx, m.Client, tooSlow, func(*group) int { return duration }); err != nil {
				return err
			}
			return m.Client.Exec(ctx, api.Build(api.SDK.AutoScale.UpdateAutoScalePolicy, p))
		}, func(ctx context.Context) error {
			return setIntervals(ctx, m.Client, tooSlow, func(g *group) int { return g.Interval })
		})
	})
}

func setIntervals(ctx context.Context, c *api.Client, rows []*group, interval func(*group) int) error {
	for _, g := range rows {
		p := api.SDK.AutoScale.NewUpdateAutoScaleVmGroupParams(g.ID)
		p.SetInterval(interval(g))
		if err := c.Exec(ctx, api.Build(api.SDK.AutoScale.UpdateAutoScaleVmGroup, p)); err != nil {
			return err
		}
	}
	return nil
}

func deletePolicy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.AutoScale.NewDeleteAutoScalePolicyParams(d.Id())
	return deleteUnused(ctx, m.Client, api.Build(api.SDK.AutoScale.DeleteAutoScalePolicy, p), func() ([]string, error) {
		users, err := groupsWithPolicy(ctx, m.Client, tf.StateOf(d))
		return groupNames(users), err
	})
}

// PolicySource is the cloudstack_autoscale_policy data source.
func PolicySource() *schema.Resource {
	return datasource.Source[policy]{
		Kind: policies, Flatten: withID(flattenPolicy), Keys: map[string]string{"name": "name"},
		Attributes: tf.Merge(policySchema(), tf.Schema{
			"name":       tf.ComputedText("Name of the policy."),
			"quiet_time": tf.Computed(schema.TypeInt, "The number of seconds to wait after the group has scaled."),
		}),
	}.Singular("Finds an autoscale policy.")
}
