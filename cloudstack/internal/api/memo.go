package api

import (
	"context"
	"encoding/json"
	"fmt"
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

// GetOnce is [Lister.Get] for the parts of an object that rarely change. The answer is kept as in [Lister.ListOnce].
func (k Lister[T]) GetOnce(ctx context.Context, c *Client, id string) (*T, error) {
	rows, err := c.memo.get(k.request(Params{"once": id}), func() ([]json.RawMessage, error) {
		row, err := ListerOf[json.RawMessage](k.Kind).Get(ctx, c, id)
		if err != nil {
			return nil, err
		}
		return []json.RawMessage{*row}, nil
	})
	if err != nil {
		return nil, err
	}
	return decode[T](k.Command, rows[0])
}

// ListTogetherOnce is [Lister.ListOnce] for several lists that are searched as one. It is enough that one of them has
// rows. Each list adds parameters to those of the kind, where "" removes one.
func (k Lister[T]) ListTogetherOnce(ctx context.Context, c *Client, lists []Params, filters Params) ([]*T, error) {
	key := k.request(filters.With(Params{"lists": fmt.Sprintf("%q", lists)}))
	rows, err := c.memo.get(key, func() (rows []json.RawMessage, err error) {
		for _, list := range lists {
			more, err := c.listAll(ctx, k.With(list).request(filters), k.Key)
			if err != nil {
				return nil, err
			}
			rows = append(rows, more...)
		}
		return rows, nil
	})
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
