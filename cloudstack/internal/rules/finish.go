package rules

import (
	"context"
	"time"
)

// finishTime is how long steps that belong together may go on after an interrupt or a timeout.
const finishTime = 2 * time.Minute

// Finishing returns a context for steps that must not be cut in the middle. It ends two minutes after ctx. If ctx has
// ended already, so has the result, and the steps do not begin.
func Finishing(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() != nil {
		return ctx, func() {}
	}
	longer, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(finishTime, func() { cancel(context.Cause(ctx)) }) })
	return longer, func() {
		stop()
		cancel(nil)
	}
}
