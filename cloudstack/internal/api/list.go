package api

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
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

// eachPage hands over the new rows of each page, until take returns false. It sends the first request unpaged, because
// the operator sets the page size and a larger one is refused. If rows are missing, that reply's length is the page
// size.
func (c *Client) eachPage(ctx context.Context, r Request, key string, take func([]json.RawMessage) bool) error {
	first, count, err := c.listPage(ctx, r, key)
	if err != nil {
		return err
	}
	size, read := len(first), listSize{command: r.command}
	if err := read.add(first, count, size); err != nil {
		return err
	}
	if size == 0 && count > 0 {
		problem := fmt.Sprintf("the reply counts %d rows but holds no %q", count, key)
		return &TransportError{Command: r.command, Problem: problem}
	}
	if !take(first) || size >= count {
		return nil
	}
	// Pages are cut by offset. A concurrent create pushes a row onto the next page as well, and a delete pulls one
	// onto a page that was read already.
	seen := make(map[[sha256.Size]byte]bool, size)
	for _, row := range first {
		seen[sha256.Sum256(row)] = true
	}
	for page, fewest := 2, count; (page-1)*size < count; page++ {
		paging := Params{"page": strconv.Itoa(page), "pagesize": strconv.Itoa(size)}
		more, total, err := c.listPage(ctx, r.With(paging), key)
		if err != nil {
			return err
		}
		var fresh []json.RawMessage
		for _, row := range more {
			if hash := sha256.Sum256(row); !seen[hash] {
				seen[hash] = true
				fresh = append(fresh, row)
			}
		}
		if err := read.add(fresh, total, size); err != nil || !take(fresh) {
			return err
		}
		switch {
		case total < fewest:
			fewest, page = total, max(page-1-(count-total+size-1)/size, 0)
		case len(more) == 0, page > 1 && total == count && bytes.Equal(more[0], first[0]):
			return nil // Past the end, or a command that ignores paging.
		}
		count = total
	}
	return nil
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
