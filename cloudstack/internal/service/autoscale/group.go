package autoscale

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type group struct {
	identified
	owned
	Name       string    `json:"name"`
	RuleID     string    `json:"lbruleid"`
	ProfileID  string    `json:"vmprofileid"`
	MinMembers int       `json:"minmembers"`
	MaxMembers int       `json:"maxmembers"`
	Available  int       `json:"availablevirtualmachinecount"`
	Interval   int       `json:"interval"`
	State      string    `json:"state"`
	ScaleUp    []*policy `json:"scaleuppolicies"`
	ScaleDown  []*policy `json:"scaledownpolicies"`
	Created    string    `json:"created"`
}

func (g *group) policies() []*policy { return slices.Concat(g.ScaleUp, g.ScaleDown) }

// The server's states of a group that takes changes.
const (
	stateEnabled  = "ENABLED"
	stateDisabled = "DISABLED"
	stateScaling  = "SCALING"
)

// balancerRule is what a group needs to know about its load balancer rule.
type balancerRule struct {
	NetworkID string `json:"networkid"`
	ProjectID string `json:"projectid"`
}

type network struct {
	Name     string `json:"name"`
	VPCID    string `json:"vpcid"`
	CanScale bool   `json:"supportsvmautoscaling"`
}

var (
	groups   = api.ListerOf[group](kinds.AutoScaleGroup)
	rules    = api.ListerOf[balancerRule](kinds.LoadBalancerRule)
	networks = api.ListerOf[network](kinds.Network)
)

// Group is the cloudstack_autoscale_vm_group resource.
func Group() *schema.Resource {
	return tf.Resource{
		Description: "Keeps a number of instances behind a load balancer rule, and adds or removes instances as its " +
			"policies say. The rule, the profile and the policies must have the same owner.\n\n" +
			"CloudStack starts the first instances one `interval` after the apply, which does not wait for them. " +
			"If the profile's offering has GPUs, the plan warns when `max_members` instances would not fit the free " +
			"GPUs or the GPU quota.\n\n" + pauseNote,
		Kind: kinds.AutoScaleGroup, Schema: groupSchema(),
		Needs: []tf.Need{
			{Path: "lbrule_id", Kind: kinds.LoadBalancerRule},
			{Path: "vm_profile_id", Kind: kinds.AutoScaleProfile},
			{Path: "scaleup_policy_ids", Kind: kinds.AutoScalePolicy},
			{Path: "scaledown_policy_ids", Kind: kinds.AutoScalePolicy},
		},
		Create: createGroup, Read: readGroup, Update: updateGroup, Delete: deleteGroup,
		Import: tf.Import(kinds.AutoScaleGroup), Plan: planGroup, PlanDelete: planGroupDelete, Validate: validateGroup,
		Timeout: timeout,
	}.Build()
}

func createGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	ruleID := tf.Get[string](d, "lbrule_id")
	p := api.SDK.AutoScale.NewCreateAutoScaleVmGroupParams(ruleID, tf.Get[int](d, "max_members"),
		tf.Get[int](d, "min_members"), tf.Strings(d, "scaledown_policy_ids"), tf.Strings(d, "scaleup_policy_ids"),
		tf.Get[string](d, "vm_profile_id"))
	tf.SetGiven(p.SetName, tf.Get[string](d, "name"))
	tf.SetGiven(p.SetInterval, tf.Get[int](d, "interval"))
	expandDisplay(d, p.SetFordisplay)
	rule, n, err := networkOfRule(ctx, m.Client, ruleID)
	if err != nil {
		return err
	}
	router := rulelist.Router{Client: m.Client, NetworkID: rule.NetworkID, VPCID: n.VPCID, ProjectID: rule.ProjectID}
	err = router.Write(ctx, func() error {
		_, err := tf.Create(ctx, d, m, api.Creation[group]{
			Kind: groups, Request: api.Build(api.SDK.AutoScale.CreateAutoScaleVmGroup, p), Async: true,
		})
		return err
	})
	if err != nil || wantsEnabled(tf.Get[string](d, "state")) {
		return err
	}
	return switchGroup(ctx, m.Client, d.Id(), false)
}

func networkOfRule(ctx context.Context, c *api.Client, ruleID string) (*balancerRule, *network, error) {
	rule, err := rules.Get(ctx, c, ruleID)
	if err != nil {
		return nil, nil, err
	}
	n, err := networks.GetIn(ctx, c, rule.NetworkID, rule.ProjectID)
	return rule, n, err
}

func readGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	g, shown, err := getShown(ctx, d, m.Client, groups)
	if err != nil {
		return err
	}
	state := tf.Get[string](d, "state")
	switch enabled := g.State != stateDisabled; {
	case state != "" && enabled == wantsEnabled(state):
	case enabled:
		state = enable
	default:
		state = disable
	}
	warnOfMissingGPUs(ctx, m.Client, g)
	return tf.Set(d, tf.Merge(flattenGroup(g), tf.Values{"state": state, "display": shown}))
}

func flattenGroup(g *group) tf.Values {
	return tf.Merge(g.flatten(), tf.Values{
		"name": g.Name, "lbrule_id": g.RuleID, "vm_profile_id": g.ProfileID, "min_members": g.MinMembers,
		"max_members": g.MaxMembers, "interval": g.Interval, "state": g.State,
		"scaleup_policy_ids": idsOf(g.ScaleUp), "scaledown_policy_ids": idsOf(g.ScaleDown),
		"available_virtual_machine_count": g.Available,
	})
}

// holdGroup is [holdGroups] for the resource's own group.
func holdGroup(ctx context.Context, d *schema.ResourceData, c *api.Client) (g *group, release func(), err error) {
	g = &group{identified: identified{d.Id()}, owned: owned{ProjectID: tf.Get[string](d, "project_id")}}
	release, err = holdGroups(ctx, c, []*group{g})
	return g, release, err
}

func updateGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChangesExcept("cleanup", "available_virtual_machine_count") {
		return nil
	}
	g, release, err := holdGroup(ctx, d, m.Client)
	if err != nil {
		return err
	}
	defer release()
	if err := changeGroup(ctx, d, m.Client, g); err != nil {
		return err
	}
	if enabled := wantsEnabled(tf.Get[string](d, "state")); enabled != (g.State == stateEnabled) {
		return switchGroup(ctx, m.Client, g.ID, enabled)
	}
	return nil
}

func changeGroup(ctx context.Context, d *schema.ResourceData, c *api.Client, g *group) error {
	p := api.SDK.AutoScale.NewUpdateAutoScaleVmGroupParams(g.ID)
	tf.SetGiven(p.SetName, tf.Get[string](d, "name"))
	expandDisplay(d, p.SetFordisplay)
	needsPause := false
	if d.HasChanges("min_members", "max_members") {
		p.SetMinmembers(tf.Get[int](d, "min_members"))
		p.SetMaxmembers(tf.Get[int](d, "max_members"))
		resizesWhileEnabled, err := c.AtLeast(ctx, "4.23")
		if err != nil {
			return err
		}
		needsPause = !resizesWhileEnabled
	}
	// The server's interval counts, and not the state's, because a policy's update may have shortened it.
	if interval := tf.PlanOf(d).Int("interval"); tf.ConfigOf(d).Given("interval") && interval != g.Interval {
		p.SetInterval(interval)
		needsPause = true
	}
	if d.HasChanges("scaleup_policy_ids", "scaledown_policy_ids") {
		p.SetScaleuppolicyids(tf.Strings(d, "scaleup_policy_ids"))
		p.SetScaledownpolicyids(tf.Strings(d, "scaledown_policy_ids"))
		needsPause = true
	}
	send := func(ctx context.Context) error {
		return c.Exec(ctx, api.Build(api.SDK.AutoScale.UpdateAutoScaleVmGroup, p))
	}
	switch {
	case needsPause:
		return pause(ctx, c, []*group{g}, send)
	case d.HasChanges("name", "display", "min_members", "max_members"):
		return send(ctx)
	}
	return nil
}

// deleteGroup disables the group first, so that it starts no instance that the delete would leave behind.
func deleteGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	g, release, err := holdGroup(ctx, d, m.Client)
	if err != nil {
		return err
	}
	defer release()
	cleanup := tf.Get[bool](d, "cleanup")
	if !cleanup && g.Available > 0 {
		return fmt.Errorf("the autoscale group %q was not deleted, because it has %s. %s",
			g.Name, countInstances(g.Available), cleanupAdvice)
	}
	p := api.SDK.AutoScale.NewDeleteAutoScaleVmGroupParams(g.ID)
	p.SetCleanup(cleanup)
	request := api.Build(api.SDK.AutoScale.DeleteAutoScaleVmGroup, p).Changes(kinds.Instance)
	if g.State != stateEnabled {
		return m.Client.Exec(ctx, request)
	}
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		if err := switchGroup(ctx, m.Client, g.ID, false); err != nil {
			return err
		}
		return m.Client.Exec(ctx, request)
	}, func(ctx context.Context) error { return resume(ctx, m.Client, []*group{g}) })
}

const cleanupAdvice = "Apply cleanup = true first, which lets a delete destroy the group's instances for good"

func countInstances(count int) string {
	if count == 1 {
		return "1 instance"
	}
	return fmt.Sprintf("%d instances", count)
}
