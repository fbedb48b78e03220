package tenancy

import (
	"context"
	"strings"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/takeover"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var limitTakeover = takeover.Guard{
	ResourceType: "cloudstack_limits", Harm: "the limit could be lifted while the configuration holds it",
}

// A limitHandover is what the resources for one limit know about each other during an apply. Two of them exist when a
// resource is replaced, and the delete of the old one must not undo the new one.
type limitHandover struct {
	// Mutex is held from the read of the limit to its write.
	sync.Mutex
	// previous is the previous_max of a resource that has been deleted, for the new one to keep.
	previous *int64
}

type limitHandovers struct{ byID sync.Map }

func handoverOf(m *tf.Meta, key limitKey) *limitHandover {
	entry, _ := tf.Shared[limitHandovers](m).byID.LoadOrStore(strings.ToLower(key.id()), &limitHandover{})
	handover, _ := entry.(*limitHandover)
	return handover
}

// configuredLimitID returns the ID that a resource with this configuration gets, or "" if that is not known yet.
func configuredLimitID(ctx context.Context, config tf.Config, c *api.Client) string {
	for _, name := range []string{"type", "project", "account", "tag"} {
		if !config.Known(name) {
			return ""
		}
	}
	if !config.Given("type") || !config.Known("domain_id") && !config.Given("project") {
		return ""
	}
	o, _, err := findLimitOwner(ctx, c, config.String("project"), config.String("account"), config.String("domain_id"))
	if err != nil {
		return ""
	}
	return limitKey{o, limitTypeNumber(config.String("type")), config.String("tag")}.id()
}

func checkLimitDelete(state tf.Config, m *tf.Meta) error {
	return limitTakeover.Declare(m, state.String("id"), takeover.WillDelete)
}
