package engine

import (
	"cmp"
	"strconv"
	"time"
)

// A Reply is what stands inside the envelope, or in a job's result.
type Reply struct{ body any }

// Success is the answer of a command that returns no object.
var Success = Flat(struct {
	Success bool `json:"success"`
}{true})

// Flat answers with the fields of a struct, with no key around them.
func Flat[R any](fields R) Reply { return Reply{fields} }

// One answers with a single object under its key.
func One[R any](key string, object R) Reply { return Reply{map[string]R{key: object}} }

// Page answers with the requested page of the rows, rendering only those.
func Page[T, R any](c *Call, key string, rows []T, render func(T) R) Reply {
	from := min(c.Paging.Offset, len(rows))
	to := len(rows)
	if c.Paging.Size >= 0 {
		to = min(from+c.Paging.Size, to)
	}
	return ListOf(key, len(rows), Each(rows[from:to], render))
}

// ListOf answers with rows that are already rendered and paged.
func ListOf[R any](key string, count int, rows []R) Reply {
	body := map[string]any{}
	if count > 0 {
		body["count"] = count
	}
	if len(rows) > 0 {
		body[key] = rows
	}
	return Reply{body}
}

// Each maps a slice. The result is never nil, so that it is sent as [] and not as null.
func Each[T, R any](rows []T, render func(T) R) []R {
	rendered := make([]R, len(rows))
	for i, row := range rows {
		rendered[i] = render(row)
	}
	return rendered
}

// DateLayout is the form of every time in a reply.
const DateLayout = "2006-01-02T15:04:05-0700"

// Date formats a time as replies show it.
func Date(t time.Time) string { return t.UTC().Format(DateLayout) }

// Paging is the window that a list command asked for. A size of -1 means everything.
type Paging struct{ Offset, Size int }

// ReadPaging reads the page and pagesize parameters. The limit is the largest page size.
func (c *Call) ReadPaging(limit int) error {
	var p struct{ Page, PageSize *int }
	if err := c.Bind(&p); err != nil {
		return err
	}
	size := *cmp.Or(p.PageSize, &limit)
	switch {
	case size > limit:
		return Invalid("Page size can't exceed max allowed page size value: %d", limit)
	case size == -1 && p.Page != nil:
		return Invalid("Can't specify page parameter when pagesize is -1 (Unlimited)")
	case p.Page != nil && p.PageSize == nil:
		return Failure(CodeInvalid, `"pagesize" parameter is required when "page" is specified`)
	case p.Page == nil && p.PageSize != nil && size != -1:
		return Failure(CodeInvalid, `"page" parameter is required when "pagesize" is specified`)
	case size < -1:
		return SyntaxError(strconv.Itoa(size))
	}
	c.Paging = Paging{Offset: max(*cmp.Or(p.Page, new(1))-1, 0) * max(size, 0), Size: size}
	return nil
}
