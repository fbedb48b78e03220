package api

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var errTimeIsUp = errors.New("the time is up")

// Each of the 20 works for 9 of its 10 seconds, and the last waits 95 more for the lock. The clock is simulated.
func TestWaitingForALockIsNotTimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := Deferred()
		var operations sync.WaitGroup
		for range 20 {
			//nolint:testifylint // require may not be used outside the goroutine of the test.
			operations.Go(func() {
				ctx, cancel := WithTimeLimit(t.Context(), 10*time.Second, errTimeIsUp)
				defer cancel()
				time.Sleep(4 * time.Second)
				unlock, err := c.Lock(ctx, "the addresses of a network")
				if !assert.NoError(t, err) {
					return
				}
				time.Sleep(5 * time.Second)
				unlock()
				assert.NoError(t, ctx.Err())

				finished := time.Now()
				deadline, _ := ctx.Deadline()
				<-ctx.Done()
				assert.Equal(t, time.Second, time.Since(finished))
				assert.Equal(t, time.Second, deadline.Sub(finished))
				assert.ErrorIs(t, ctx.Err(), context.DeadlineExceeded)
				assert.ErrorIs(t, context.Cause(ctx), errTimeIsUp)
			})
		}
		operations.Wait()
	})
}

func TestAnInterruptEndsTheWaitForALock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := Deferred()
		_, err := c.Lock(t.Context(), "a list")
		require.NoError(t, err)
		run, interrupt := context.WithCancel(t.Context())
		ctx, cancel := WithTimeLimit(run, time.Second, errTimeIsUp)
		defer cancel()
		time.AfterFunc(time.Hour, interrupt)
		_, err = c.Lock(ctx, "a list")
		require.ErrorIs(t, err, context.Canceled)
		assert.ErrorIs(t, ctx.Err(), context.Canceled)
	})
}
