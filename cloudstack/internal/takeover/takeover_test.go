package takeover

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var guard = Guard{ResourceType: "cloudstack_limits", Harm: "the limit could be lifted"}

func TestATakeoverIsRefusedInEitherOrder(t *testing.T) {
	for _, c := range []struct {
		pair   []Intent
		remedy string
	}{
		{[]Intent{WillCreate, WillDelete}, "Add a moved block"},
		{[]Intent{WillCreate, willLeave}, "Add a moved block"},
		{[]Intent{WillKeep, WillDelete}, "forget the old resource"},
		{[]Intent{WillKeep, willLeave}, ""},
		{[]Intent{WillKeep, WillCreate}, ""},
		{[]Intent{WillCreate | HasCreated, WillDelete}, ""},
	} {
		for range 2 {
			slices.Reverse(c.pair)
			m := &tf.Meta{}
			assert.NoError(t, guard.Declare(m, "another", c.pair[1]))
			assert.NoError(t, guard.Declare(m, "limit", c.pair[0]))
			if err := guard.Declare(m, "LIMIT", c.pair[1]); c.remedy == "" {
				assert.NoError(t, err, c.pair)
			} else {
				assert.ErrorContains(t, err, c.remedy, c.pair)
			}
		}
	}
}
