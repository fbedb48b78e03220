package api

import (
	"context"
	"encoding/json"
	"sync"
)

// ListOnce is [Lister.List] for what rarely changes, such as the ID behind a name. The answer is kept for the rest of
// the run, or until this client writes to that kind of object. Errors and empty answers are not kept.
func (k Lister[T]) ListOnce(ctx context.Context, c *Client, filters Params) ([]*T, error) {
	r := k.request(filters)
	rows, err := c.memo.get(r, func() ([]json.RawMessage, error) { return c.listAll(ctx, r, k.Key) })
	if err != nil {
		return nil, err
	}
	return decodeRows[T](k.Command, rows)
}

type memo struct {
	mu sync.Mutex
	// lists maps a list command to its answers by request identity.
	lists map[string]map[string]*remembered
}

type remembered struct {
	mu   sync.Mutex
	rows []json.RawMessage
}

func (m *memo) get(r Request, fetch func() ([]json.RawMessage, error)) (rows []json.RawMessage, err error) {
	entry := m.entry(r)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	if len(entry.rows) == 0 {
		entry.rows, err = fetch()
	}
	return entry.rows, err
}

func (m *memo) entry(r Request) *remembered {
	command, identity := r.command, r.identity()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lists == nil {
		m.lists = map[string]map[string]*remembered{}
	}
	if m.lists[command] == nil {
		m.lists[command] = map[string]*remembered{}
	}
	if m.lists[command][identity] == nil {
		m.lists[command][identity] = &remembered{}
	}
	return m.lists[command][identity]
}

type changingKey struct{}

// Changing declares that every write under the context may change objects of this kind, as [Request.Changes] does.
func Changing(ctx context.Context, kind Kind) context.Context {
	return context.WithValue(ctx, changingKey{}, kind.Command)
}

// forget drops the answers that a write makes stale.
func (m *memo) forget(ctx context.Context, r Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	changing, _ := ctx.Value(changingKey{}).(string)
	for _, command := range append([]string{changing}, r.changes...) {
		delete(m.lists, command)
	}
}
