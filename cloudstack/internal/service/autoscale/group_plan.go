package autoscale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// defaultInterval is the server's, in seconds.
const defaultInterval = 30

func planGroup(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if !m.Client.Configured() {
		return nil
	}
	if err := errors.Join(planDisplay(ctx, d, m), checkPolicies(ctx, d, m), checkRule(ctx, d, m)); err != nil {
		return err
	}
	planGPUs(ctx, d, m)
	// The server changes these by itself, and a policy that is updated first may shorten the interval.
	if d.Id() == "" || len(d.GetChangedKeysPrefix("")) == 0 {
		return nil
	}
	if !tf.ConfigOf(d).Given("interval") && len(changesOf(m, kinds.AutoScalePolicy, policyIDs(d)...)) > 0 {
		if err := d.SetNewComputed("interval"); err != nil {
			return err
		}
	}
	return d.SetNewComputed("available_virtual_machine_count")
}

func policyIDs(d *schema.ResourceDiff) []string {
	return slices.Concat(tf.ConfigOf(d).Strings("scaleup_policy_ids"), tf.ConfigOf(d).Strings("scaledown_policy_ids"))
}

// changesOf returns the configurations that the plan gives the objects with these IDs. "" stands for every new object.
func changesOf(m *tf.Meta, kind api.Kind, ids ...string) (configs []tf.Config) {
	for _, change := range m.PlannedChanges(kind.Resource) {
		if slices.Contains(ids, change.Prior.String("id")) {
			configs = append(configs, change.Config)
		}
	}
	return configs
}

// checkPolicies refuses a policy that scales the wrong way, or whose duration is shorter than the interval.
func checkPolicies(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	interval := config.Int("interval")
	if d.Id() == "" && !config.Given("interval") {
		interval = defaultInterval
	}
	changing := d.Id() == "" || tf.Changing(d, "interval", "scaleup_policy_ids", "scaledown_policy_ids")
	var refusals []error
	for _, action := range []string{scaleUp, scaleDown} {
		argument := strings.ToLower(action) + "_policy_ids"
		for _, id := range config.Strings(argument) {
			p := plannedPolicy(ctx, m, id, changing)
			switch {
			case p == nil:
			case p.Action != "" && !strings.EqualFold(p.Action, action):
				refusals = append(refusals, fmt.Errorf("%s has the policy %q, whose action is not %s. Move it to the "+
					"other list", argument, cmp.Or(p.Name, id), action))
			case p.Duration > 0 && p.Duration < interval:
				refusals = append(refusals, fmt.Errorf("interval is %d seconds, which is longer than the duration of "+
					"the policy %q. Set interval to at most %d, or raise the duration",
					interval, cmp.Or(p.Name, id), p.Duration))
			}
		}
	}
	return errors.Join(refusals...)
}

// plannedPolicy returns a policy as it will be after the apply. It is nil if that is not known, and also if the plan
// leaves the policy alone and ask is false.
func plannedPolicy(ctx context.Context, m *tf.Meta, id string, ask bool) *policy {
	if id == "" {
		return nil
	}
	if configs := changesOf(m, kinds.AutoScalePolicy, id); len(configs) > 0 {
		c := configs[0]
		return &policy{Name: c.String("name"), Action: c.String("action"), Duration: c.Int("duration")}
	}
	if !ask {
		return nil
	}
	p, _ := policies.Get(ctx, m.Client, id) // A missing policy is reported as a need.
	return p
}

// checkRule refuses a new group on a rule that cannot have one.
func checkRule(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	ruleID := tf.ConfigOf(d).String("lbrule_id")
	if d.Id() != "" || ruleID == "" {
		return nil
	}
	if _, n, _ := networkOfRule(ctx, m.Client, ruleID); n != nil && !n.CanScale {
		return fmt.Errorf("lbrule_id names a rule in the network %q, whose offering does not support autoscaling. "+
			"Use a network whose offering has the load balancer capability VmAutoScaling", n.Name)
	}
	var hasMembers bool
	if configs := changesOf(m, kinds.LoadBalancerRule, ruleID); len(configs) > 0 {
		hasMembers = configs[0].Known("member_ids") && configs[0].Given("member_ids")
	} else {
		type member struct {
			GroupID string `json:"autoscalevmgroupid"`
		}
		members, _ := api.ListerOf[member](kinds.LoadBalancerMember).List(ctx, m.Client, api.Params{"id": ruleID})
		hasMembers = slices.ContainsFunc(members, func(row *member) bool { return row.GroupID == "" })
	}
	if hasMembers {
		return errors.New("lbrule_id names a rule that has members of its own, and a group must choose all of them. " +
			"Remove the rule's member_ids")
	}
	return nil
}

func planGroupDelete(ctx context.Context, state tf.Config, m *tf.Meta) {
	name, count := state.String("name"), state.Int("available_virtual_machine_count")
	switch {
	case count == 0:
	case state.Bool("cleanup"):
		tf.Warn(ctx, fmt.Sprintf("Deleting the autoscale group %q destroys %s", name, countInstances(count)),
			"The group's instances and their disks are removed for good, because cleanup is true.")
		planGPUsFreed(ctx, state, m)
	default:
		tf.Warn(ctx, fmt.Sprintf("The autoscale group %q cannot be deleted yet", name),
			"It has %s, so the apply will fail. %s.", countInstances(count), cleanupAdvice)
	}
}
