package tenancy

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestATakeoverIsRefusedInEitherOrder(t *testing.T) {
	for _, c := range []struct {
		pair   []intent
		remedy string
	}{
		{[]intent{willCreate, willDelete}, "Add a moved block"},
		{[]intent{willCreate, willLeave}, "Add a moved block"},
		{[]intent{willKeep, willDelete}, "forget the old resource"},
		{[]intent{willKeep, willLeave}, ""},
		{[]intent{willKeep, willCreate}, ""},
		{[]intent{willCreate | hasCreated, willDelete}, ""},
	} {
		for range 2 {
			slices.Reverse(c.pair)
			m := &tf.Meta{}
			assert.NoError(t, limitTakeover.declare(m, "another", c.pair[1]))
			assert.NoError(t, limitTakeover.declare(m, "limit", c.pair[0]))
			if err := limitTakeover.declare(m, "LIMIT", c.pair[1]); c.remedy == "" {
				assert.NoError(t, err, c.pair)
			} else {
				assert.ErrorContains(t, err, c.remedy, c.pair)
			}
		}
	}
}
