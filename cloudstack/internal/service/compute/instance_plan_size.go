package compute

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// findOffering returns the offering that the instance gets, or nil.
//
// An apply plans the instance again, and the CLI then refuses any value that differs from one that the first plan
// showed. So an offering counts as known only if the apply will find the same one.
func (p instancePlan) findOffering(ctx context.Context) (*offering, error) {
	c, written := p.m.Client, p.config.String("service_offering")
	if !c.Configured() || written == "" || !p.isNew && !p.changes("service_offering") ||
		!c.HasWritten() && len(capacity.NewOfferings(p.m, written)) > 0 {
		return nil, nil //nolint:nilnil // The offering is not known, or does not change.
	}
	zoneID := tf.Get[string](p.d, "zone_id")
	if p.isNew {
		zoneID, _ = lookup.ID(ctx, c, kinds.Zone, p.config.String("zone"), nil) // Without it, every zone is searched.
	}
	o, err := resolveOffering(ctx, c, p.d, zoneID)
	if err != nil && !c.HasWritten() {
		return nil, nil //nolint:nilnil,nilerr // The check of the instance's needs has reported it.
	}
	return o, err
}

// showSize plans the GPUs, CPUs and memory that the instance will have, as far as they are known.
func (p instancePlan) showSize() error {
	newOffering := p.isNew || p.changes("service_offering")
	failures := []error{p.showGPU(newOffering)}
	written := expandSize(p.d)
	for i, dim := range dimensions {
		value := 0
		if p.offering != nil {
			value = offeringSize(p.offering)[i]
		}
		if p.config.Known("details") && (p.offering != nil || !newOffering) {
			value = cmp.Or(value, written[i], tf.Get[int](tf.Old(p.d), dim.argument))
		}
		switch {
		case p.config.Given(dim.argument):
		case !newOffering && !p.changes("details."+dim.detail) && p.config.Known("details"):
			failures = append(failures, p.d.Clear(dim.argument))
		case value == 0:
			failures = append(failures, p.d.SetNewComputed(dim.argument))
		default:
			failures = append(failures, p.d.SetNew(dim.argument, value))
		}
	}
	return errors.Join(failures...)
}

func (p instancePlan) showGPU(newOffering bool) error {
	// The apply may rename the card or the profile before it comes to the instance.
	editsCatalogue := !p.m.Client.HasWritten() && slices.ContainsFunc(
		p.m.PlannedChanges(kinds.GPUCard.Resource, kinds.VGPUProfile.Resource),
		func(planned tf.PlannedChange) bool { return planned.Prior.Has("id") })
	switch o := p.offering; {
	case !newOffering:
		return p.d.Clear("gpu")
	case o == nil || editsCatalogue:
		return p.d.SetNewComputed("gpu")
	case o.Vgpuprofileid == "" && !tf.StateOf(p.d).Given("gpu"):
		// The SDK takes a list that stays empty for unknown. Clear avoids that, except at creation.
		return p.d.Clear("gpu")
	default:
		return p.d.SetNew("gpu", flattenGPU(&instance{
			Gpucardname: o.Gpucardname, Vgpuprofilename: o.Vgpuprofilename, Gpucount: o.Gpucount, Videoram: o.Videoram,
		}, o))
	}
}

// countGPUs enters the instance in the plan's totals.
func (p instancePlan) countGPUs(ctx context.Context) {
	before := useInState(tf.StateOf(p.d))
	after := capacity.Use{Groups: before.Groups}
	switch {
	case p.offering != nil:
		after.Groups = oneOn(p.offering.Id)
	case p.isNew || p.changes("service_offering"):
		after.Groups = oneOn(p.config.String("service_offering"))
	}
	running := !before.Stopped || tf.StateOf(p.d).Bool("start_pending")
	if p.isNew {
		running = !p.config.Has("start_vm") || p.config.Given("start_vm")
	}
	after.Stopped = !wantsRunning(p.d, running)
	capacity.Plan(ctx, p.m, p.d, before, after)
}

// noteRefreshed tells the plan's totals what an instance holds.
func noteRefreshed(m *tf.Meta, vm *instance) {
	owner := tf.Owner{ProjectID: vm.Projectid, Account: vm.Account, DomainID: vm.Domainid}
	use := capacity.Use{Groups: oneOn(vm.Serviceofferingid), Stopped: !isUp(vm)}
	capacity.NoteRefreshed(m, vm.Id, vm.Zoneid, owner, use)
}

func useInState(state tf.Config) capacity.Use {
	id := state.String("service_offering_id")
	if id == "" {
		return capacity.Use{}
	}
	return capacity.Use{Groups: oneOn(id), Stopped: strings.EqualFold(state.String("power_state"), powerStopped)}
}

func oneOn(offering string) []capacity.Group { return []capacity.Group{{Offering: offering, Count: 1}} }
