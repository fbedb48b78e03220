package api

import (
	"context"
	"fmt"
	"sync"
)

type locks struct{ held sync.Map }

// Lock waits until no other operation of this provider holds the lock of that name. It serialises writes that the
// server cannot take in parallel, such as those to the rules of one parent. The wait does not count against the
// operation's time limit.
func (c *Client) Lock(ctx context.Context, name string) (unlock func(), err error) {
	defer PauseTimeLimit(ctx)()
	entry, _ := c.locks.held.LoadOrStore(name, make(chan struct{}, 1))
	slot, _ := entry.(chan struct{})
	select {
	case slot <- struct{}{}:
		return func() { <-slot }, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for other changes to %s: %w", name, context.Cause(ctx))
	}
}
