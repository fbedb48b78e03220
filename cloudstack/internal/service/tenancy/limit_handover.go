package tenancy

import (
	"context"
	"strings"
	"sync"
	"time"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// handoverWait is how long a delete waits for a new resource for the same limit before it lifts that limit. When a
// resource is renamed without a moved block, the CLI starts the delete and the create at the same time.
const handoverWait = time.Second

// A limitHandover is what the resources for one limit know about each other during an apply. Two of them exist when a
// resource is replaced or renamed, and the delete of the old one must not undo the new one.
type limitHandover struct {
	claim   func()
	claimed chan struct{}

	// mu is held from the read of the limit to its write.
	mu sync.Mutex
	// previous is the previous_max of a resource that has been deleted, for the new one to keep.
	previous *int64
}

type limitHandovers struct{ byID sync.Map }

func handoverOf(m *tf.Meta, key limitKey) *limitHandover {
	claimed := make(chan struct{})
	fresh := &limitHandover{claimed: claimed, claim: sync.OnceFunc(func() { close(claimed) })}
	entry, _ := tf.Shared[limitHandovers](m).byID.LoadOrStore(strings.ToLower(key.id()), fresh)
	handover, _ := entry.(*limitHandover)
	return handover
}

func (h *limitHandover) offer(previous int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.previous = &previous
}

// awaitClaim gives a new resource a moment to claim the limit.
func (h *limitHandover) awaitClaim(ctx context.Context) {
	select {
	case <-h.claimed:
	case <-ctx.Done():
	case <-time.After(handoverWait):
	}
}

func (h *limitHandover) isClaimed() bool {
	select {
	case <-h.claimed:
		return true
	default:
		return false
	}
}
