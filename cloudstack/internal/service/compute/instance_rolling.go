package compute

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func rollingSchema() tf.Schema {
	return tf.Schema{"rolling_update": {
		Type: schema.TypeList, Optional: true, MaxItems: 1,
		Description: "Restarts the instances of a group a few at a time, whatever `-parallelism` is. After the first " +
			"failure, the instances of the group that still need a restart are left as they are. The time that an " +
			"instance waits for its turn does not count against its timeout. The block does not limit replacements, " +
			"or stops that `power_state` asks for. Adding or changing it changes nothing in CloudStack.",
		Elem: &schema.Resource{Schema: tf.Schema{
			"group": {
				Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(nil),
				Description: "A name of your choice. Instances take turns if they have the same name here, in any " +
					"letter case, and use the same provider configuration. It is not related to the " +
					"instance's `group`.",
			},
			// A schema default would show as a change when the block is adopted after an import.
			"max_unavailable": {
				Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
				Description: "How many instances of the group may be down for a change at the same time. " +
					"If it is left " +
					"out, that is 1. If the instances give different numbers, the lowest number among those that " +
					"are down applies.",
			},
			"pause": {
				Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(0),
				Description: "Seconds to wait after the instance has started again, before the next one is stopped. " +
					"CloudStack reports a start before the guest has booted, so allow for the boot here.",
			},
		}},
	}}
}

// A rollingPolicy is the rolling_update block of one instance.
type rollingPolicy struct {
	group          string
	maxUnavailable int
	pause          time.Duration
}

// expandRolling returns a policy without a group if there is no block.
func expandRolling(d tf.Getter) rollingPolicy {
	return rollingPolicy{
		group:          strings.ToLower(strings.TrimSpace(tf.Get[string](d, "rolling_update.0.group"))),
		maxUnavailable: max(tf.Get[int](d, "rolling_update.0.max_unavailable"), 1),
		pause:          time.Duration(tf.Get[int](d, "rolling_update.0.pause")) * time.Second,
	}
}

// A restartingUpdate changes an instance, and reports whether it stopped the instance for that.
type restartingUpdate func() (stopped bool, err error)

// An outage is what an update means for the availability of an instance.
type outage int

const (
	noOutage outage = iota
	// comingOutage is a restart that has to wait for its turn.
	comingOutage
	// presentOutage is a stop that an earlier apply did not end. Waiting for a turn would only make it longer.
	presentOutage
)

// updateInTurn runs an update at once, unless it may restart an instance of a rolling group.
func updateInTurn(ctx context.Context, d *schema.ResourceData, m *tf.Meta, run restartingUpdate) error {
	if policy := expandRolling(d); policy.group != "" {
		if o := outageOf(ctx, d, m.Client); o != noOutage {
			return tf.Shared[rollingGroups](m).run(ctx, policy, o, tf.Get[string](tf.Old(d), "name"), run)
		}
	}
	_, err := run()
	return err
}

// outageOf expects a restart if it cannot tell. The update then meets the same error, and that ends the group's change.
func outageOf(ctx context.Context, d *schema.ResourceData, c *api.Client) outage {
	edited := d.HasChanges(restartingArguments...)
	if !edited && !d.HasChange("start_pending") || !wantsRunning(d, true) {
		return noOutage
	}
	vm, err := settledInstance(ctx, c, d.Id(), tf.Get[string](d, "project_id"))
	switch {
	case err != nil:
		return comingOutage
	case !isUp(vm) && shouldBeUp(vm):
		return presentOutage
	case !isUp(vm) || !edited:
		return noOutage
	}
	ch := change{d: d, wanted: tf.PlanOf(d), vm: vm, has: d.HasChanges}
	if r, err := ch.resize(ctx, c); err != nil || r != nil {
		return comingOutage
	}
	if reasons, err := ch.stopReasons(ctx, c, nil); err != nil || len(reasons) > 0 {
		return comingOutage
	}
	return noOutage
}

// rollingGroups holds the groups of one apply.
type rollingGroups struct {
	mu     sync.Mutex
	byName map[string]*rollingGroup
}

type rollingGroup struct {
	// down holds the policies of the instances whose turn it is.
	down map[*rollingPolicy]bool
	// failure names the first instance whose update failed.
	failure string
	// changed is closed, and replaced, when a turn ends.
	changed chan struct{}
}

// hasRoom reports whether one more instance may be down, by its own limit and by those of the instances that are down.
func (g *rollingGroup) hasRoom(limit int) bool {
	for other := range g.down {
		limit = min(limit, other.maxUnavailable)
	}
	return len(g.down) < limit
}

// run waits for a turn, and keeps it through the update and the pause after it.
func (groups *rollingGroups) run(
	ctx context.Context, p rollingPolicy, o outage, name string, run restartingUpdate,
) error {
	g, err := groups.awaitTurn(ctx, &p, o)
	if err != nil {
		return fmt.Errorf("instance %q was left as it is, because %w", name, err)
	}
	stopped, err := run()
	if stopped && err == nil {
		resume := api.PauseTimeLimit(ctx)
		select {
		case <-time.After(p.pause):
		case <-ctx.Done():
		}
		resume()
	}
	groups.mu.Lock()
	defer groups.mu.Unlock()
	if err != nil && g.failure == "" {
		g.failure = fmt.Sprintf("the update of instance %q failed", name)
	}
	delete(g.down, &p)
	close(g.changed)
	g.changed = make(chan struct{})
	return err
}

func (groups *rollingGroups) awaitTurn(ctx context.Context, p *rollingPolicy, o outage) (*rollingGroup, error) {
	defer api.PauseTimeLimit(ctx)()
	groups.mu.Lock()
	defer groups.mu.Unlock()
	g := groups.byName[p.group]
	if g == nil {
		g = &rollingGroup{down: map[*rollingPolicy]bool{}, changed: make(chan struct{})}
		groups.byName = tf.Merge(groups.byName, map[string]*rollingGroup{p.group: g})
	}
	for {
		switch {
		case ctx.Err() != nil:
			return nil, fmt.Errorf("the wait for its turn in the rolling_update group %q was ended: %w",
				p.group, context.Cause(ctx))
		case g.failure != "" && o != presentOutage:
			return nil, fmt.Errorf("%s, and both are in the rolling_update group %q. Resolve that error "+
				"and apply again",
				g.failure, p.group)
		case g.hasRoom(p.maxUnavailable) || o == presentOutage:
			g.down[p] = true
			return g, nil
		}
		changed := g.changed
		groups.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		groups.mu.Lock()
	}
}
