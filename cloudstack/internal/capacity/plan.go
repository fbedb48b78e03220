package capacity

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A Group is a number of instances on one service offering.
type Group struct {
	// Offering is a name or an ID, or "" if it is not known until the apply.
	Offering string
	Count    int
}

// A Use is the instances of one resource.
type Use struct {
	Groups []Group
	// Stopped instances count against a quota, but are given no device.
	Stopped bool
	// Place is set for a resource that has no arguments of its own for the zone and the owner.
	Place *Place
}

// A Place is the zone and the owner of instances. ZoneID is "", and Owner is nil, while they are not known.
type Place struct {
	ZoneID string
	Owner  *tf.Owner
}

// Plan enters a resource in the plan's totals, and warns if these exceed the free GPUs or a GPU quota. Every plan of
// the resource calls it, also one without a change. before is empty for a creation.
func Plan(ctx context.Context, m *tf.Meta, d *schema.ResourceDiff, before, after Use) {
	if !m.Client.Configured() || m.Client.HasWritten() {
		return
	}
	l := tf.Shared[ledger](m)
	l.mu.Lock()
	defer l.mu.Unlock()
	id := d.Id()
	if id == "" {
		id = tf.Replaces(ctx)
	}
	e := l.entry(id)
	if d.Id() != "" && e.before == nil {
		e.before = claimInState(tf.StateOf(d), before)
	}
	e.after = &claim{stopped: after.Stopped}
	if d.Id() != "" && after.Stopped == before.Stopped && slices.Equal(before.Groups, after.Groups) && !moves(d) {
		e.after = e.before
	} else if e.after.groups = l.resolve(ctx, m, after.Groups); len(e.after.groups) > 0 {
		l.asked = true
		switch {
		case after.Place != nil:
			e.after.zoneID, e.after.owner = after.Place.ZoneID, after.Place.Owner
		case d.Id() == "" || moves(d):
			e.after.zoneID, e.after.owner = plannedZone(ctx, m, d), plannedOwner(ctx, m, d)
		default:
			e.after.zoneID, e.after.owner = e.before.zoneID, e.before.owner
		}
	}
	l.report(ctx, m)
}

// PlanDelete takes a resource that the plan destroys or replaces out of the plan's totals.
func PlanDelete(ctx context.Context, m *tf.Meta, state tf.Config, before Use) {
	if m.Client.HasWritten() {
		return
	}
	l := tf.Shared[ledger](m)
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.entry(state.String("id"))
	if e.deleted = true; e.before == nil {
		e.before = claimInState(state, before)
	}
	l.report(ctx, m)
}

// NoteRefreshed tells the totals what a resource holds. Unless [Plan] follows for its ID, it counts as destroyed. That
// is the only way to learn of a tainted resource, which the CLI plans as a plain creation.
func NoteRefreshed(m *tf.Meta, id, zoneID string, owner tf.Owner, use Use) {
	l := tf.Shared[ledger](m)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entry(id).before = existingClaim(zoneID, owner, use)
}

func claimInState(state tf.Config, use Use) *claim {
	if use.Place != nil && use.Place.Owner != nil {
		return existingClaim(use.Place.ZoneID, *use.Place.Owner, use)
	}
	return existingClaim(state.String("zone_id"), tf.Owner{
		ProjectID: state.String("project_id"), Account: state.String("account"), DomainID: state.String("domain_id"),
	}, use)
}

func existingClaim(zoneID string, owner tf.Owner, use Use) *claim {
	if owner.ProjectID != "" {
		owner = tf.Owner{ProjectID: owner.ProjectID}
	}
	return &claim{zoneID: zoneID, owner: &owner, stopped: use.Stopped, unresolved: use.Groups}
}

// moves reports whether a replacement may have another zone or owner.
func moves(d *schema.ResourceDiff) bool {
	return tf.Changing(d, "zone", "project", "account", "domain_id", "network_id", "network_interface")
}

// plannedZone returns "" if the zone is not known yet.
func plannedZone(ctx context.Context, m *tf.Meta, d *schema.ResourceDiff) string {
	id, _ := lookup.ID(ctx, m.Client, kinds.Zone, tf.ConfigOf(d).String("zone"), nil)
	return id
}

// plannedOwner returns nil if the owner is not known yet.
func plannedOwner(ctx context.Context, m *tf.Meta, d *schema.ResourceDiff) *tf.Owner {
	if owner, err := m.Owner(ctx, d); err == nil {
		return &owner
	}
	if config := tf.ConfigOf(d); config.Given("project") || config.Given("account") {
		return nil
	}
	// The owner comes from a network that has no ID yet. It is known if all new networks have the same one.
	var found *tf.Owner
	for _, network := range m.PlannedChanges(kinds.Network.Resource, kinds.VPC.Resource) {
		if network.Prior.Has("id") || !network.Config.Known("vpc_id") {
			continue
		}
		owner, err := m.Owner(ctx, network)
		if err != nil || network.Config.Given("vpc_id") || found != nil && *found != owner {
			return nil
		}
		found = &owner
	}
	return found
}
