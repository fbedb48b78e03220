package api

import (
	"context"
	"encoding/json"
	"strings"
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
	// subjects maps "zone", from listZones, to the answers by request identity.
	subjects map[string]map[string]*remembered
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
	subject, identity := subjectOf(r.command), r.identity()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.subjects == nil {
		m.subjects = map[string]map[string]*remembered{}
	}
	if m.subjects[subject] == nil {
		m.subjects[subject] = map[string]*remembered{}
	}
	if m.subjects[subject][identity] == nil {
		m.subjects[subject][identity] = &remembered{}
	}
	return m.subjects[subject][identity]
}

type changingKey struct{}

// Changing declares that every write under the context may change objects of this kind, as [Request.Changes] does.
func Changing(ctx context.Context, kind Kind) context.Context {
	return context.WithValue(ctx, changingKey{}, kind.Command)
}

func subjectOf(command string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(command), "list"), "s")
}

// forget drops the answers that a write makes stale.
func (m *memo) forget(ctx context.Context, r Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	changing, _ := ctx.Value(changingKey{}).(string)
	for _, command := range append([]string{changing}, r.changes...) {
		delete(m.subjects, subjectOf(command))
	}
	for subject := range m.subjects {
		if strings.HasSuffix(strings.ToLower(r.command), subject) {
			delete(m.subjects, subject)
		}
	}
}
