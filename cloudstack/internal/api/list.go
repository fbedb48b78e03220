package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
)

// The limits of one list, over all of its pages. They bound the memory and the time that a broken server can cost.
const (
	MaxRows      = 100_000
	maxListBytes = 256 << 20
	maxPages     = 5_000
	// maxObjects counts the rows and the objects inside them, such as NICs and tags.
	maxObjects = 10 * MaxRows
)

// List returns the rows under key from every page of a list command.
func List[T any](ctx context.Context, c *Client, r Request, key string) ([]*T, error) {
	rows, err := c.listAll(ctx, r, key)
	if err != nil {
		return nil, err
	}
	return decodeRows[T](r.command, rows)
}

func (c *Client) listAll(ctx context.Context, r Request, key string) (rows []json.RawMessage, err error) {
	err = c.eachPage(ctx, r, key, func(more []json.RawMessage) bool {
		rows = append(rows, more...)
		return true
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// listSize is how much of a list has been read.
type listSize struct {
	command                     string
	pages, rows, objects, bytes int
}

// add counts a page, and refuses a list that is past a limit or that the server's count shows will be.
func (s *listSize) add(rows []json.RawMessage, count, pageSize int) error {
	s.pages, s.rows = s.pages+1, s.rows+len(rows)
	for _, row := range rows {
		s.objects, s.bytes = s.objects+bytes.Count(row, []byte("{")), s.bytes+len(row)
	}
	switch {
	case max(s.rows, count) > MaxRows:
		return listTooLong(s.command, fmt.Sprint(MaxRows, " rows"))
	case s.objects > maxObjects:
		return listTooLong(s.command, fmt.Sprint(maxObjects, " objects in its rows"))
	case s.bytes > maxListBytes:
		return listTooLong(s.command, fmt.Sprint(maxListBytes>>20, " MiB"))
	case s.pages > maxPages || pageSize > 0 && count > pageSize*maxPages:
		return fmt.Errorf("%w, or raise the server's default.page.size",
			listTooLong(s.command, fmt.Sprint(maxPages, " pages")))
	}
	return nil
}

func listTooLong(command, limit string) error {
	return &TransportError{
		Command: command,
		Problem: "the list is longer than the limit of " + limit + ". Narrow the search, for example to a project",
	}
}

func (c *Client) listPage(ctx context.Context, r Request, key string) (rows []json.RawMessage, count int, err error) {
	reply, err := c.send(ctx, r.asRead(), key)
	if err != nil {
		return nil, 0, err
	}
	if !reply.has(key) {
		return nil, field[int](reply, "count"), nil
	}
	// Rows are taken one by one, so that millions of tiny ones are refused before they fill the memory.
	decoder := json.NewDecoder(bytes.NewReader(reply.fields[key]))
	if first, _ := decoder.Token(); first != json.Delim('[') && first != nil {
		return nil, 0, fmt.Errorf("decoding the reply to %s: %q is not a list", r.command, key)
	}
	for decoder.More() {
		var row json.RawMessage
		if err := decoder.Decode(&row); err != nil {
			return nil, 0, fmt.Errorf("decoding the reply to %s: %w", r.command, err)
		}
		if rows = append(rows, row); len(rows) > MaxRows {
			return nil, 0, listTooLong(r.command, fmt.Sprint(MaxRows, " rows"))
		}
	}
	return rows, field[int](reply, "count"), nil
}

// count asks how many rows a list has, for the price of one.
func (c *Client) count(ctx context.Context, r Request, key string) (int, error) {
	_, count, err := c.listPage(ctx, r.With(Params{"page": "1", "pagesize": "1"}), key)
	return count, err
}
