package autoscale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const pauseNote = "CloudStack accepts most changes only while the autoscale groups that they affect are disabled. " +
	"The provider disables those groups for a moment, and enables them again even if the change fails. Their " +
	"instances keep running and serving."

// groupsOf returns those of an owner's groups that use some object. A group and all its parts have the same owner.
func groupsOf(ctx context.Context, c *api.Client, owner tf.Owner, uses func(*group) bool) ([]*group, error) {
	rows, err := groups.ListWithHidden(ctx, c, owner.Scope())
	return slices.DeleteFunc(rows, func(g *group) bool { return !uses(g) }), err
}

func groupNames(rows []*group) (names []string) {
	for _, g := range rows {
		names = append(names, fmt.Sprintf("the autoscale group %q", g.Name))
	}
	return names
}

// holdGroups waits until no other operation changes the groups and none of them is scaling, and brings the rows up to
// date. A group that is disabled while it scales goes on starting instances, which nothing would then show.
func holdGroups(ctx context.Context, c *api.Client, rows []*group) (release func(), err error) {
	var unlocks []func()
	release = func() {
		for _, unlock := range unlocks {
			unlock()
		}
	}
	// One order for all callers keeps two of them from waiting for each other.
	for _, g := range slices.SortedFunc(slices.Values(rows), func(a, b *group) int { return cmp.Compare(a.ID, b.ID) }) {
		unlock, err := c.Lock(ctx, "autoscale group "+g.ID)
		if err == nil {
			unlocks = append(unlocks, unlock)
			err = awaitSteady(ctx, c, g)
		}
		if err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}

func awaitSteady(ctx context.Context, c *api.Client, g *group) error {
	return api.Poll(ctx, "the autoscale group "+g.ID+" to finish scaling", func() (bool, error) {
		now, err := groups.GetIn(ctx, c, g.ID, g.ProjectID)
		if err != nil {
			return false, err
		}
		*g = *now
		return g.State != stateScaling, nil
	})
}

// whileDisabled runs a change while the groups are disabled, and then enables those that were enabled. It brings the
// rows up to date first.
func whileDisabled(ctx context.Context, c *api.Client, rows []*group, change func(context.Context) error) error {
	release, err := holdGroups(ctx, c, rows)
	if err != nil {
		return err
	}
	defer release()
	return pause(ctx, c, rows, change)
}

// pause is [whileDisabled] for a caller that holds the groups. If the provider is killed in between, the next plan of
// each group shows that it is disabled.
func pause(ctx context.Context, c *api.Client, rows []*group, change func(context.Context) error) error {
	enabled := slices.DeleteFunc(slices.Clone(rows), func(g *group) bool { return g.State != stateEnabled })
	err := api.FinishOrUndo(ctx, func(ctx context.Context) error {
		for _, g := range enabled {
			if err := switchGroup(ctx, c, g.ID, false); err != nil {
				return err
			}
		}
		return change(ctx)
	}, nil)
	return errors.Join(err, resume(ctx, c, enabled))
}

// resume enables groups, also after Ctrl-C. The server does nothing for one that is enabled.
func resume(ctx context.Context, c *api.Client, rows []*group) error {
	return api.Finish(ctx, func(ctx context.Context) error {
		var failures []error
		for _, g := range rows {
			if err := switchGroup(ctx, c, g.ID, true); err != nil {
				failures = append(failures, fmt.Errorf("the autoscale group %q may still be disabled: %w. If it is "+
					"part of this configuration, the next apply enables it", g.Name, err))
			}
		}
		return errors.Join(failures...)
	})
}

func switchGroup(ctx context.Context, c *api.Client, id string, enable bool) error {
	s := api.SDK.AutoScale
	if enable {
		return c.Exec(ctx, api.Build(s.EnableAutoScaleVmGroup, s.NewEnableAutoScaleVmGroupParams(id)))
	}
	return c.Exec(ctx, api.Build(s.DisableAutoScaleVmGroup, s.NewDisableAutoScaleVmGroupParams(id)))
}
