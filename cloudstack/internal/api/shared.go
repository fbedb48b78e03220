package api

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	// soloReads of a kind go by ID before a shared listing is considered. Once the plan has made that many reads in
	// all, it is not a small one, and soloReadsInLargePlan are enough.
	soloReads, soloReadsInLargePlan = 5, 2
	// rowsPerRead is how many listed rows one read by ID justifies. The reads so far stand for those to come, so a
	// few resources in a large cloud never download it.
	rowsPerRead = 128
)

type refreshKey struct{}

// Refreshing marks a context as that of a refresh, the only time that reads are shared.
func Refreshing(ctx context.Context) context.Context {
	return context.WithValue(ctx, refreshKey{}, true)
}

// sharedReads holds the answers that serve many reads, until the client's first write.
type sharedReads struct {
	stopped  atomic.Bool
	reads    atomic.Int64
	listings sync.Map // request identity to *listing
	answers  sync.Map // the key given to Share to *answer
}

func (s *sharedReads) stop() {
	s.stopped.Store(true)
	s.clear()
}

func (s *sharedReads) clear() {
	s.listings.Clear()
	s.answers.Clear()
}

// Forget drops every answer that the client has kept, because something else has changed the cloud.
func (c *Client) Forget() {
	c.shared.clear()
	c.memo.mu.Lock()
	defer c.memo.mu.Unlock()
	c.memo.lists = nil
}

func (c *Client) shares(ctx context.Context) bool {
	return c.config.SharedReads && ctx.Value(refreshKey{}) != nil && !c.shared.stopped.Load()
}

type answer[T any] struct {
	mu    sync.Mutex
	known bool
	value T
}

// Share calls fetch once for all the reads of a refresh that give the same key, and only until the client's first
// write. At any other time it just calls fetch. Errors are not kept. Callers must not change the value.
func Share[K comparable, T any](ctx context.Context, c *Client, key K, fetch func() (T, error)) (T, error) {
	if !c.shares(ctx) {
		return fetch()
	}
	entry, _ := c.shared.answers.LoadOrStore(key, &answer[T]{})
	a, _ := entry.(*answer[T])
	a.mu.Lock()
	defer a.mu.Unlock()
	var err error
	if !a.known || !c.shares(ctx) {
		a.value, err = fetch()
		a.known = err == nil
	}
	return a.value, err
}

// ListShared is [Lister.List] for a list that several resources read, such as the limits of one account. A refresh
// asks for it once.
func (k Lister[T]) ListShared(ctx context.Context, c *Client, filters Params) ([]*T, error) {
	r := k.request(filters)
	rows, err := Share(ctx, c, r.identity(), func() ([]json.RawMessage, error) { return c.listAll(ctx, r, k.Key) })
	if err != nil {
		return nil, err
	}
	return decodeRows[T](k.Command, rows)
}

// ListBy returns the rows in a scope that have this value, such as the rules of one address. param is both a parameter
// of the list and a field of its rows. A refresh serves many values from one listing of the whole scope, so that
// listing must have either all the rows of a value or none. If it has none, the server is asked.
func (k Lister[T]) ListBy(ctx context.Context, c *Client, scope Params, param, value string) ([]*T, error) {
	if rows := c.sharedRows(ctx, k.request(scope), k.Key, param, value); len(rows) > 0 {
		return decodeRows[T](k.Command, rows)
	}
	return k.ListShared(ctx, c, scope.With(Params{param: value}))
}

// WorthListing counts one narrow question to a list. It reports whether the refresh has asked so many that the whole
// list costs less.
func (k Kind) WorthListing(ctx context.Context, c *Client, scope Params) bool {
	if !c.shares(ctx) {
		return false
	}
	r := k.request(scope)
	l := c.lockListing(r)
	defer l.mu.Unlock()
	return l.worthReading(ctx, c, r, k.Key)
}

// A listing is a whole list that may take the place of many narrow requests.
type listing struct {
	mu              sync.Mutex
	reads, count    int
	counted, failed bool
	rows            []json.RawMessage
	// index maps a field to its values, and those to their rows. It is nil until the list is read.
	index map[string]map[string][]json.RawMessage
}

func (c *Client) lockListing(r Request) *listing {
	entry, _ := c.shared.listings.LoadOrStore(r.identity(), &listing{})
	l, _ := entry.(*listing)
	l.mu.Lock()
	return l
}

// sharedRow returns a row from the shared listing of a request, or nil if the caller has to ask by ID. An object is
// therefore never taken for deleted on the word of a listing.
func (c *Client) sharedRow(ctx context.Context, r Request, key, id string) json.RawMessage {
	if rows := c.sharedRows(ctx, r, key, "id", id); len(rows) > 0 {
		return rows[0]
	}
	return nil
}

// sharedRows returns the rows of the shared listing that have this value in a field.
func (c *Client) sharedRows(ctx context.Context, r Request, key, name, value string) []json.RawMessage {
	if !c.shares(ctx) {
		return nil
	}
	l := c.lockListing(r)
	defer l.mu.Unlock()
	if l.worthReading(ctx, c, r, key) && l.index == nil {
		var err error
		l.rows, err = c.listAll(ctx, r, key)
		l.index = map[string]map[string][]json.RawMessage{}
		l.noteFailure(ctx, err)
	}
	if l.index == nil || !c.shares(ctx) {
		return nil
	}
	if l.index[name] == nil {
		l.index[name] = groupRows(l.rows, name)
	}
	return l.index[name][value]
}

func (l *listing) worthReading(ctx context.Context, c *Client, r Request, key string) bool {
	l.reads++
	if inAll := c.shared.reads.Add(1); inAll <= soloReads || l.reads <= soloReadsInLargePlan {
		return false
	}
	if !l.counted {
		var err error
		l.count, err = c.count(ctx, r, key)
		l.counted = true
		l.noteFailure(ctx, err)
	}
	return !l.failed && l.count <= l.reads*rowsPerRead
}

func (l *listing) noteFailure(ctx context.Context, err error) {
	if l.failed = err != nil; l.failed {
		tflog.Warn(ctx, "Shared listing failed; reading by ID", map[string]any{"error": err})
	}
}

func groupRows(rows []json.RawMessage, name string) map[string][]json.RawMessage {
	groups := make(map[string][]json.RawMessage, len(rows))
	for _, row := range rows {
		var object Reply
		_ = json.Unmarshal(row, &object.fields) // A row that is no object has no value, and nobody asks for it.
		value := field[string](object, name)
		groups[value] = append(groups[value], row)
	}
	delete(groups, "")
	return groups
}
