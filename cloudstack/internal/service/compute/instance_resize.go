package compute

import (
	"context"
	"fmt"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// sizeArguments are those that can ask for a resize.
var sizeArguments = []string{"service_offering", "cpu_number", "cpu_speed", "memory", "details"}

// A resize moves an instance to another offering, or to another size on the same one.
type resize struct {
	// from is nil if the caller can no longer see it.
	from, to     *offering
	before, size size
}

// resize returns nil if the instance has the offering and the size that are asked for.
func (ch change) resize(ctx context.Context, c *api.Client) (*resize, error) {
	if !ch.has(sizeArguments...) {
		return nil, nil //nolint:nilnil // No resize.
	}
	from, err := findOffering(ctx, c, ch.vm.Serviceofferingid)
	if err != nil {
		return nil, err
	}
	r, written := &resize{from: from, to: from, before: instanceSize(ch.vm)}, expandSize(ch.d)
	if ch.has("service_offering") {
		if r.to, err = resolveOffering(ctx, c, ch.d, ch.vm.Zoneid); err != nil {
			return nil, err
		}
	}
	stays := r.to == nil || r.to.Id == ch.vm.Serviceofferingid
	if stays && r.before.satisfies(written) {
		return nil, nil //nolint:nilnil // No resize.
	}
	if r.to == nil || isInactive(r.to) {
		return nil, fmt.Errorf("service_offering %q is deleted or disabled, so instance %q cannot be resized on it. "+
			"Set it to the ID of an active offering",
			ch.d.Get("service_offering"), ch.vm.Name)
	}
	r.size, err = fitSize(r.to, written, r.before)
	return r, err
}

func (s size) satisfies(written size) bool {
	for i := range s {
		if written[i] != 0 && written[i] != s[i] {
			return false
		}
	}
	return true
}

// stopReason says why the server cannot make the resize live, or is "" if it may.
func (r *resize) stopReason(vm *instance) string {
	shrinks := false
	for i := range r.size {
		shrinks = shrinks || r.size[i] < r.before[i]
	}
	switch {
	case r.changesGPU(vm):
		// The server would accept this along with more memory, and change nothing but its record.
		return "its GPUs change"
	case r.changesHostTags() && vm.Hostid != "": // Only a root admin sees the host, and can ask for another.
		return "its host tags change"
	case !vm.Isdynamicallyscalable:
		return notScalable
	case shrinks:
		return "its CPU or memory shrinks"
	case r.size == r.before || r.from == nil || r.from.Dynamicscalingenabled != r.to.Dynamicscalingenabled:
		return "the server cannot move it to that offering live"
	}
	return ""
}

// changesHostTags reports whether the new offering may ask for another kind of host.
func (r *resize) changesHostTags() bool {
	return r.to.Hosttags != "" && (r.from == nil || !tf.SameList(r.from.Hosttags, r.to.Hosttags))
}

const notScalable = "it is resized, and is not dynamically scalable"

func scaleRequest(id string, o *offering, s size) api.Request {
	p := api.SDK.VirtualMachine.NewScaleVirtualMachineParams(id, o.Id)
	return api.Build(api.SDK.VirtualMachine.ScaleVirtualMachine, p).With(detailParams(s.details(o)))
}

// scale makes the resize.
func (u *update) scale(ctx context.Context) error {
	if u.resize == nil {
		return nil
	}
	u.undo = append(u.undo, u.scaleBack)
	run := u.job
	if isUp(u.vm) && !u.stopped {
		run = u.jobInTurn // The server migrates the instance if its host has no room for the new size.
	}
	if _, err := run(ctx, scaleRequest(u.vm.Id, u.resize.to, u.resize.size)); err != nil {
		return err
	}
	u.pool.Card = u.resize.to.Gpucardname
	return nil
}

func (u *update) scaleBack(ctx context.Context) error {
	now, err := u.current(ctx)
	if err != nil {
		return err
	}
	u.pool = gpuPoolOf(now)
	if now.Serviceofferingid == u.vm.Serviceofferingid && instanceSize(now) == u.resize.before {
		return nil
	}
	if u.resize.from == nil || isInactive(u.resize.from) {
		return fmt.Errorf("its earlier offering %q is deleted, and the server moves no instance to a deleted offering",
			u.vm.Serviceofferingname)
	}
	if _, err := u.job(ctx, scaleRequest(u.vm.Id, u.resize.from, u.resize.before)); err != nil {
		return err
	}
	u.pool = gpuPoolOf(u.vm)
	return nil
}
