package api

import (
	"context"
	"fmt"
	"time"
)

// The grace period is how long unfinished steps go on after Ctrl-C or a timeout.
const (
	minGrace = 10 * time.Second
	maxGrace = 2 * time.Minute
)

type graceKey struct{}

// WithGrace fits the grace period of [Finish] to an operation with this timeout: as long again, but at least ten
// seconds and at most two minutes. Without it, the grace period is two minutes.
func WithGrace(ctx context.Context, timeout time.Duration) context.Context {
	return context.WithValue(ctx, graceKey{}, min(max(timeout, minGrace), maxGrace))
}

// Finish runs steps that must happen even after Ctrl-C or a timeout, such as a clean-up. Their context ends one grace
// period after ctx does, or one grace period from now if ctx has ended already.
func Finish(ctx context.Context, steps func(context.Context) error) error {
	ctx, cancel := withGracePeriod(ctx)
	defer cancel()
	return steps(ctx)
}

// FinishOrUndo runs steps that must not be left half done, such as a detach, a resize and an attach. They do not begin
// once ctx has ended, and once begun they run as in [Finish]. If they fail, undo runs with a grace period of its own.
// undo has to look at what was done, because a failed step may have run. It may be nil.
func FinishOrUndo(ctx context.Context, steps, undo func(context.Context) error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("the change was not begun: %w", context.Cause(ctx))
	}
	err := Finish(ctx, steps)
	if err == nil || undo == nil {
		return err
	}
	if failure := Finish(ctx, undo); failure != nil {
		return fmt.Errorf("%w\n\nUndoing the earlier steps failed too: %w", err, failure)
	}
	return err
}

func withGracePeriod(ctx context.Context) (context.Context, context.CancelFunc) {
	grace, ok := ctx.Value(graceKey{}).(time.Duration)
	if !ok {
		grace = maxGrace
	}
	extended, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			cancel(context.Cause(ctx))
		case <-extended.Done():
		}
	})
	return extended, func() {
		stop()
		cancel(nil)
	}
}
