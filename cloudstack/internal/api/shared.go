package api

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	// soloReads of a kind go by ID before a shared listing is considered.
	soloReads = 5
	// rowsPerRead is how many listed rows one read by ID justifies. The reads so far stand for those to come, so a
	// few resources in a large cloud never download it.
	rowsPerRead = 128
)

type refreshKey struct{}

// Refreshing marks a context as that of a refresh, the only time that reads are shared.
func Refreshing(ctx context.Context) context.Context {
	return context.WithValue(ctx, refreshKey{}, true)
}

// sharedReads serves many reads by ID from one listing per kind, until the client's first write.
type sharedReads struct {
	stopped  atomic.Bool
	listings sync.Map // request identity to *listing
}

func (s *sharedReads) stop() {
	s.stopped.Store(true)
	s.listings.Clear()
}

type listing struct {
	mu      sync.Mutex
	reads   int
	counted bool
	count   int
	rows    map[string]json.RawMessage // nil until listed; empty if that failed
}

// sharedRow returns a row from the shared listing of a request, or nil if the caller has to ask by ID. An object is
// therefore never taken for deleted on the word of a listing.
func (c *Client) sharedRow(ctx context.Context, r Request, key, id string) json.RawMessage {
	if !c.config.SharedReads || ctx.Value(refreshKey{}) == nil || c.shared.stopped.Load() {
		return nil
	}
	entry, _ := c.shared.listings.LoadOrStore(r.identity(), &listing{})
	l, _ := entry.(*listing)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reads++
	if l.rows == nil && l.reads > soloReads {
		if err := l.fillIfCheaper(ctx, c, r, key); err != nil {
			tflog.Warn(ctx, "Shared listing failed; reading by ID", map[string]any{"error": err})
			l.rows = map[string]json.RawMessage{}
		}
	}
	if c.shared.stopped.Load() {
		return nil
	}
	return l.rows[id]
}

func (l *listing) fillIfCheaper(ctx context.Context, c *Client, r Request, key string) (err error) {
	if !l.counted {
		if l.count, err = c.count(ctx, r, key); err != nil {
			return err
		}
		l.counted = true
	}
	if l.count > l.reads*rowsPerRead {
		return nil
	}
	rows, err := c.listAll(ctx, r, key)
	if err != nil {
		return err
	}
	l.rows = make(map[string]json.RawMessage, len(rows))
	for _, row := range rows {
		if id := rowID(row); l.rows[id] == nil {
			l.rows[id] = row
		}
	}
	return nil
}
