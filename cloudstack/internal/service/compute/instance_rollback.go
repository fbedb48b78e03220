package compute

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/gputurn"
	"terraform-provider-cloudstack/cloudstack/internal/pendingstart"
	"terraform-provider-cloudstack/cloudstack/internal/snapshotted"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type step = func(context.Context) error

func inOrder(ctx context.Context, steps ...step) error {
	for _, next := range steps {
		if err := next(ctx); err != nil {
			return err
		}
	}
	return nil
}

// A rollback runs the jobs of an update or a destroy, and can put the instance back as it was. That has to
// happen under [api.Finish], whose time is limited. The next apply does what is left.
type rollback struct {
	c *api.Client
	// before is the instance before the first job, and placed is where it had to run then.
	before *instance
	placed placement

	// pool follows the offering that the instance has at the moment.
	pool gputurn.Pool
	// undo holds the steps that revert what has been done so far. They run last first.
	undo []step
	// lastJob may still be running when the operation is interrupted.
	lastJob *api.Job
	// recorded is set while the instance may have the tag of a pending start.
	recorded bool
}

func gpuPoolOf(vm *instance) gputurn.Pool {
	return gputurn.Pool{ZoneID: vm.Zoneid, Card: vm.Gpucardname}
}

func newRollback(c *api.Client, d tf.Getter, vm *instance) *rollback {
	return &rollback{
		c: c, before: vm, placed: expandPlacement(tf.Old(d)), pool: gpuPoolOf(vm), recorded: pendingstart.In(vm.Tags),
	}
}

func (r *rollback) job(ctx context.Context, request api.Request) (api.Reply, error) {
	job, err := r.c.Start(ctx, request)
	if err != nil {
		return api.Reply{}, err
	}
	r.lastJob = job
	result, err := job.Wait(ctx)
	return result, snapshotted.Explain(ctx, r.c, err, r.before.Id, r.before.Projectid)
}

// jobInTurn is [rollback.job] for a job in which the server may choose GPU devices.
func (r *rollback) jobInTurn(ctx context.Context, request api.Request) (api.Reply, error) {
	job, result, err := gputurn.Run(ctx, r.c, r.pool, request)
	if job == nil {
		return result, err
	}
	r.lastJob = job
	return result, snapshotted.Explain(ctx, r.c, err, r.before.Id, r.before.Projectid)
}

func (r *rollback) current(ctx context.Context) (*instance, error) {
	return settledInstance(ctx, r.c, r.before.Id, r.before.Projectid)
}

// recordStart makes the next apply start the instance, should this one fail to. A role that may not write tags can
// still change its instances, without that protection.
func (r *rollback) recordStart(ctx context.Context) error {
	if r.recorded || !isUp(r.before) {
		return nil
	}
	err := pendingstart.Record(ctx, r.c, r.before.Id)
	if r.recorded = !api.Refused(err, api.CodeForbidden); !r.recorded {
		return nil
	}
	return err
}

func (r *rollback) clearStart(ctx context.Context) error {
	if !r.recorded {
		return nil
	}
	err := pendingstart.Clear(ctx, r.c, r.before.Id)
	r.recorded = err != nil
	return err
}

func (r *rollback) stop(ctx context.Context) error {
	if !isUp(r.before) {
		return nil
	}
	_, err := r.job(ctx, stopRequest(r.before.Id))
	return err
}

// outcome waits for the last job, and returns the instance as that has left it.
func (r *rollback) outcome(ctx context.Context) (*instance, error) {
	if r.lastJob != nil {
		if _, err := r.lastJob.Wait(ctx); err != nil && ctx.Err() != nil {
			return nil, err
		}
	}
	return r.current(ctx)
}

// restore tries every step even if one fails, because a running instance matters most.
func (r *rollback) restore(ctx context.Context, start bool) error {
	var failures []error
	for _, revert := range slices.Backward(r.undo) {
		failures = append(failures, revert(ctx))
	}
	if start {
		if _, err := r.jobInTurn(ctx, startRequest(r.before.Id, r.placed)); err != nil {
			return errors.Join(append(failures, err)...)
		}
	}
	return errors.Join(append(failures, r.clearStart(ctx))...)
}

// incomplete returns the error of an operation whose rollback has failed too.
func (r *rollback) incomplete(cause, failure error) error {
	advice := "Run a plan to see what is left to do"
	if r.recorded {
		advice = "The next apply starts it"
	}
	return fmt.Errorf("%w\n\nInstance %q could not be put back as it was, and may be stopped: %w. %s",
		cause, r.before.Name, failure, advice)
}
