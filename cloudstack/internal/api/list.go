package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
)

// List returns the rows under key from every page of a list command.
func List[T any](ctx context.Context, c *Client, r Request, key string) ([]*T, error) {
	rows, err := c.listAll(ctx, r, key)
	if err != nil {
		return nil, err
	}
	return decodeRows[T](r.command, rows)
}

// listAll sends the first request unpaged, because the operator sets the page size and a larger one is refused. If
// rows are missing, that reply's length is the page size.
func (c *Client) listAll(ctx context.Context, r Request, key string) ([]json.RawMessage, error) {
	rows, count, err := c.listPage(ctx, r, key)
	if err != nil || len(rows) >= count {
		return rows, err
	}
	size := len(rows)
	if size == 0 {
		return nil, &TransportError{Command: r.command, Problem: fmt.Sprintf("the reply counts %d rows but holds no %q", count, key)}
	}
	// Pages are cut by offset. A concurrent create pushes a row onto the next page as well, and a delete pulls one
	// onto a page that was read already.
	seen := make(map[string]bool, size)
	for _, row := range rows {
		seen[string(row)] = true
	}
	for page, fewest := 2, count; (page-1)*size < count; page++ {
		more, total, err := c.listPage(ctx, r.With(Params{"page": strconv.Itoa(page), "pagesize": strconv.Itoa(size)}), key)
		if err != nil {
			return nil, err
		}
		for _, row := range more {
			if !seen[string(row)] {
				seen[string(row)] = true
				rows = append(rows, row)
			}
		}
		switch {
		case total < fewest:
			fewest, page = total, max(page-1-(count-total+size-1)/size, 0)
		case len(more) == 0, page > 1 && total == count && bytes.Equal(more[0], rows[0]):
			return rows, nil // Past the end, or a command that ignores paging.
		}
		count = total
	}
	return rows, nil
}

func (c *Client) listPage(ctx context.Context, r Request, key string) (rows []json.RawMessage, count int, err error) {
	reply, err := c.send(ctx, r.asRead(), key)
	if err != nil {
		return nil, 0, err
	}
	if reply.has(key) {
		if err := json.Unmarshal(reply.fields[key], &rows); err != nil {
			return nil, 0, fmt.Errorf("decoding the reply to %s: %w", r.command, err)
		}
	}
	return rows, field[int](reply, "count"), nil
}

// count asks how many rows a list has, for the price of one.
func (c *Client) count(ctx context.Context, r Request, key string) (int, error) {
	_, count, err := c.listPage(ctx, r.With(Params{"page": "1", "pagesize": "1"}), key)
	return count, err
}
