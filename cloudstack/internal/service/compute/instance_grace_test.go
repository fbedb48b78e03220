package compute

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRollbackOutlivesCtrlCByItsGraceOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		interrupted := errors.New("interrupted")
		parent, interrupt := context.WithCancelCause(t.Context())
		ctx, cancel := withGrace(parent, maxGrace)
		defer cancel()
		started := time.Now()
		time.AfterFunc(time.Hour, func() { interrupt(interrupted) })
		<-ctx.Done()
		assert.Equal(t, time.Hour+maxGrace, time.Since(started))
		assert.ErrorIs(t, context.Cause(ctx), interrupted)
	})
}
