package compute

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The summaries of these warnings name the instance, because the CLI shows only the first of several warnings that
// have the same summary.

// checkRestart warns of the restart that a change of a running instance needs, or refuses it if stops are forbidden.
// r is nil if there is no resize, or if it is not known yet.
func (p instancePlan) checkRestart(ctx context.Context, ch change, r *resize) error {
	if allowsStop(p.d) && p.m.Client.HasWritten() {
		return nil
	}
	reasons, err := ch.stopReasons(ctx, p.m.Client, r)
	if err != nil {
		return err
	}
	if !allowsStop(p.d) {
		return p.refuseRestart(ctx, ch.vm, reasons)
	}
	certain, gpus := p.foreseeResize(ctx, ch.vm, r)
	if certain != "" {
		reasons = append(reasons, certain)
	}
	switch name := ch.vm.Name; {
	case len(reasons) > 0:
		tf.Warn(ctx, fmt.Sprintf("Instance %q will be restarted", name),
			"It is stopped and started again, because %s.%s%s",
			strings.Join(reasons, " and "), gpus, p.restartAdvice())
	case r != nil:
		tf.Warn(ctx, fmt.Sprintf("Instance %q may be restarted", name),
			"The provider first tries to resize it while it "+
				"runs. A restart is possible, because the server can refuse that.%s", p.restartAdvice())
	case p.mayResize():
		tf.Warn(ctx, fmt.Sprintf("Instance %q may be restarted", name), "A restart is possible, because its offering "+
			"or its size is not known until the apply.%s", p.restartAdvice())
	}
	return nil
}

// mayResize reports whether a resize may come that the plan cannot work out yet.
func (p instancePlan) mayResize() bool {
	return !p.resizeIsKnown() && p.changes(sizeArguments...)
}

// foreseeResize returns the reason for a stop that is sure although the new offering does not exist yet, and a sentence
// about the GPUs if they change.
func (p instancePlan) foreseeResize(ctx context.Context, vm *instance, r *resize) (reason, gpus string) {
	var to capacity.GPUs
	known := r != nil
	if known {
		to = capacity.GPUsOf(r.to)
	} else if p.mayResize() && p.changes("service_offering") {
		planned := capacity.NewOfferings(p.m, p.config.String("service_offering"))
		if len(planned) > 0 && !vm.Isdynamicallyscalable {
			reason = notScalable
		}
		to, known = capacity.GPUsOfNew(ctx, p.m.Client, planned)
	}
	var from capacity.GPUs
	if vm.Vgpuprofilename != "" {
		from = capacity.GPUs{Profile: vm.Vgpuprofilename, Card: vm.Gpucardname, Count: max(vm.Gpucount, 1)}
	}
	if !known || from.String() == to.String() {
		return reason, ""
	}
	if r == nil {
		reason = "its GPUs change"
	}
	return reason, fmt.Sprintf(" GPUs before: %s. GPUs after: %s.", from, to)
}

func (p instancePlan) restartAdvice() string {
	policy := expandRolling(p.d)
	if policy.group == "" || !p.config.Known("rolling_update") {
		return "\n\nTo refuse such plans, set allow_stop_for_update = false."
	}
	return fmt.Sprintf("\n\nThe instances of the rolling_update group %q restart %d at a time.",
		policy.group, policy.maxUnavailable)
}

func (p instancePlan) refuseRestart(ctx context.Context, vm *instance, reasons []string) error {
	switch {
	case !p.config.Known("power_state"):
		return nil
	case len(reasons) > 0:
		return stopForbidden(vm, reasons)
	case p.resizeIsKnown() || vm.Isdynamicallyscalable ||
		!p.changes("service_offering", "cpu_number", "cpu_speed", "memory"):
		return nil
	}
	refusal := stopForbidden(vm, []string{notScalable})
	// An offering that was deleted outside Terraform is planned anew, with an ID that is not known yet.
	if o, err := findOffering(ctx, p.m.Client, vm.Serviceofferingid); err != nil || o != nil && !isInactive(o) {
		return cmp.Or(err, refusal)
	}
	tf.Postpone(ctx, refusal)
	return nil
}

func (p instancePlan) warnOfPowerOff(ctx context.Context) {
	state := tf.StateOf(p.d)
	switch name := state.String("name"); {
	case state.String("power_state") != powerRunning || !p.changes("power_state"):
	case !p.config.Known("power_state"):
		tf.Warn(ctx, fmt.Sprintf("Instance %q may be stopped", name), "Its power_state is not known until the apply.")
	case !wantsRunning(p.d, true):
		tf.Warn(ctx, fmt.Sprintf("Instance %q will be stopped", name), "It runs now, and its power_state is %q.",
			powerStopped)
	}
}

// warnOfStartVM warns for as long as start_vm differs from its value at creation, unless power_state overrides it.
func (p instancePlan) warnOfStartVM(ctx context.Context) {
	state, wanted := tf.StateOf(p.d), !p.config.Has("start_vm") || p.config.Bool("start_vm")
	if !state.Has("start_vm") || !p.config.Known("start_vm") || p.config.Given("power_state") ||
		wanted == state.Bool("start_vm") {
		return
	}
	power := powerStopped
	if wanted {
		power = powerRunning
	}
	// An import cannot know start_vm. There, a value that agrees with the power state is no change.
	if tf.Imported(ctx) && state.String("power_state") == power {
		return
	}
	tf.Warn(ctx, "A change of start_vm has no effect",
		"start_vm acts only when an instance is created, and instance %q "+
			"exists already. To have it %s, set power_state = %q.", state.String("name"), power, power)
}
