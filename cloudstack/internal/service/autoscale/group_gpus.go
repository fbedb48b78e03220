package autoscale

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// planGPUs enters a group at its greatest size in the plan's GPU totals, if the plan lets it grow or changes what it
// starts. The instances that it has already keep their offering.
func planGPUs(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	profileID := config.String("vm_profile_id")
	changes := changesOf(m, kinds.AutoScaleProfile, profileID)
	grows := d.Id() == "" || tf.Changing(d, "min_members", "max_members", "state", "vm_profile_id", "lbrule_id")
	if !grows && len(changes) == 0 || !wantsEnabled(config.String("state")) || m.Client.HasWritten() {
		return
	}
	offering, place, known := plannedProfile(ctx, m, profileID, changes)
	if !known {
		return
	}
	before, after := heldBy(ctx, m.Client, state), capacity.Use{Place: place}
	more := config.Int("max_members")
	if len(before.Groups) > 0 && !tf.Changing(d, "vm_profile_id", "lbrule_id") {
		kept := before.Groups[0]
		kept.Count = min(kept.Count, more)
		after.Groups, more = append(after.Groups, kept), more-kept.Count
	}
	after.Groups = append(after.Groups, capacity.Group{Offering: offering, Count: more})
	capacity.Plan(ctx, m, d, before, after)
}

// plannedProfile returns the offering of the instances that a profile will describe, and where they go. An ID that is
// not known yet is taken for that of a new profile, if all new profiles agree.
func plannedProfile(
	ctx context.Context, m *tf.Meta, id string, changes []tf.Config,
) (offering string, place *capacity.Place, known bool) {
	if len(changes) == 0 {
		p, err := profiles.Get(ctx, m.Client, id)
		if err != nil {
			return "", nil, false
		}
		return p.OfferingID, p.place(), true
	}
	first := changes[0]
	if slices.ContainsFunc(changes, func(other tf.Config) bool {
		return slices.ContainsFunc([]string{"service_offering", "zone", "project_id", "account_name"},
			func(key string) bool { return other.String(key) != first.String(key) })
	}) {
		return "", nil, false
	}
	place = &capacity.Place{}
	place.ZoneID, _ = lookup.ID(ctx, m.Client, kinds.Zone, first.String("zone"), nil)
	if owner, err := chosenOwner(ctx, m, first); err == nil {
		place.Owner = &owner
	}
	return first.String("service_offering"), place, true
}

func (p *profile) place() *capacity.Place {
	return &capacity.Place{ZoneID: p.ZoneID, Owner: new(p.owner())}
}

// heldBy returns the instances of the group in the state.
func heldBy(ctx context.Context, c *api.Client, state tf.Config) capacity.Use {
	p, err := profiles.Get(ctx, c, state.String("vm_profile_id"))
	if err != nil {
		return capacity.Use{}
	}
	held := capacity.Group{Offering: p.OfferingID, Count: state.Int("available_virtual_machine_count")}
	return capacity.Use{Groups: []capacity.Group{held}, Place: p.place()}
}

func planGPUsFreed(ctx context.Context, state tf.Config, m *tf.Meta) {
	capacity.PlanDelete(ctx, m, state, heldBy(ctx, m.Client, state))
}

// warnOfMissingGPUs explains a group that cannot reach its least size. The server only keeps trying.
func warnOfMissingGPUs(ctx context.Context, c *api.Client, g *group) {
	if g.State == stateDisabled || g.Available >= g.MinMembers {
		return
	}
	p, err := profiles.GetIn(ctx, c, g.ProfileID, g.ProjectID)
	if err != nil {
		return
	}
	// Other roles cannot count devices, and would be warned about every group that has only just been made.
	if own, _ := lookup.Caller(ctx, c); own == nil || own.Accounttype != rootAdmin {
		return
	}
	need := capacity.Need{OfferingID: p.OfferingID, ZoneID: p.ZoneID, Instances: g.MinMembers - g.Available}
	if shortage := capacity.Shortage(ctx, c, need); shortage != "" {
		tf.Warn(ctx, fmt.Sprintf("The autoscale group %q cannot reach min_members", g.Name),
			"It has %s of %d. There is %s.", countInstances(g.Available), g.MinMembers, shortage)
	}
}
