package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Creation is a synchronous create command, with the means to find its object if the reply is lost.
type Creation[T any] struct {
	Kind    Lister[T]
	Request Request
	// Key holds the object in the reply, where that differs from Kind.Key.
	Key string
	// Listed marks a command that answers with a list. Its first row is the object.
	Listed bool
	// Name is what the user calls the object. Creations of one name take turns.
	Name string
	// Filters list at least every object that the request could have made, and Matches tells those from the rest.
	Filters Params
	Matches func(*T) bool
	ID      func(*T) string
}

// Run creates the object. Once sent, the command is neither interrupted nor repeated. If its reply is lost, and
// exactly one matching object has appeared since just before it was sent, that one is returned.
func (n Creation[T]) Run(ctx context.Context, c *Client) (*T, error) {
	unlock, err := c.Lock(ctx, n.Kind.Noun+" "+strings.ToLower(n.Name))
	if err != nil {
		return nil, err
	}
	defer unlock()
	// A role that may not list can still create, or is better told why it cannot. It only loses the recovery.
	before, unlisted := n.Kind.List(ctx, c, n.Filters)
	if unlisted != nil && (!Refused(unlisted, 0) || isTransient(unlisted)) {
		return nil, unlisted
	}
	ctx, cancel := c.uninterrupted(ctx)
	defer cancel()
	key := n.Key
	if key == "" {
		key = n.Kind.Key
	}
	created, err := n.call(ctx, c, key)
	if !OutcomeUnknown(err) || unlisted != nil {
		return created, err
	}
	created, lost := recoverLost(ctx, func(ctx context.Context) (*T, error) { return n.newcomer(ctx, c, before) })
	if lost != nil {
		return nil, fmt.Errorf("%w. Looking for the new %s %q: %w. If it exists, import it by its ID; otherwise apply again",
			err, n.Kind.Noun, n.Name, lost)
	}
	c.memo.forget(n.Request.command)
	return created, nil
}

func (n Creation[T]) call(ctx context.Context, c *Client, key string) (*T, error) {
	if !n.Listed {
		return Call[T](ctx, c, n.Request, key)
	}
	rows, err := Call[[]*T](ctx, c, n.Request, key)
	if err != nil {
		return nil, err
	}
	if len(*rows) == 0 {
		return nil, &TransportError{Command: n.Request.command, Problem: fmt.Sprintf("the reply holds no %q", key), mayHaveRun: true}
	}
	return (*rows)[0], nil
}

func (n Creation[T]) newcomer(ctx context.Context, c *Client, before []*T) (*T, error) {
	rows, err := n.Kind.List(ctx, c, n.Filters)
	if err != nil {
		return nil, err
	}
	old := make(map[string]bool, len(before))
	for _, row := range before {
		old[n.ID(row)] = true
	}
	rows = slices.DeleteFunc(rows, func(row *T) bool { return old[n.ID(row)] || !n.Matches(row) })
	switch len(rows) {
	case 0:
		return nil, errNothingYet
	case 1:
		return rows[0], nil
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = n.ID(row)
	}
	return nil, fmt.Errorf("several appeared (%s)", strings.Join(ids, ", "))
}

var errNothingYet = errors.New("none appeared")

// recoverLost looks for the traces of a write whose reply was lost, giving the server a moment to finish it.
func recoverLost[T any](ctx context.Context, look func(context.Context) (T, error)) (T, error) {
	return backoff.Retry(ctx, func() (T, error) {
		found, err := look(ctx)
		if err != nil && !errors.Is(err, errNothingYet) && !isTransient(err) {
			err = backoff.Permanent(err)
		}
		return found, err
	}, backoff.WithMaxTries(4))
}

// uninterrupted returns a context for a write and its recovery that Ctrl-C does not end.
func (c *Client) uninterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 2*c.config.RequestTimeout+time.Minute)
}
