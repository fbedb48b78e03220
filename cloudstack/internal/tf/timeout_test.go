package tf

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

func TestTimeoutLeavesOutTheWaitForALock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &Meta{Client: api.Deferred()}
		release, err := m.Client.Lock(t.Context(), "a network")
		require.NoError(t, err)
		time.AfterFunc(time.Hour, release)
		create := Resource{Timeout: 10 * time.Second}.timed(schema.TimeoutCreate,
			func(ctx context.Context, _ *schema.ResourceData, m *Meta) error {
				if _, err := m.Client.Lock(ctx, "a network"); err != nil {
					return err
				}
				<-ctx.Done()
				return context.Cause(ctx)
			})

		began := time.Now()
		failures := create(t.Context(), (&schema.Resource{}).TestResourceData(), m)
		assert.Equal(t, time.Hour+10*time.Second, time.Since(began))
		require.Len(t, failures, 1)
		assert.Equal(t, "timed out after 10s. Raise timeouts.create to wait longer", failures[0].Summary)
	})
}
