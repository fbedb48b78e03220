package simulator

import (
	"strconv"
	"strings"
	"time"
)

// A reply is what stands inside the envelope, or in a job's result.
type reply struct{ body any }

// success is the answer of a command that returns no object.
var success = flat(struct {
	Success bool `json:"success"`
}{true})

// flat answers with the fields of a struct, with no key around them.
func flat[R any](fields R) reply { return reply{fields} }

// one answers with a single object under its key.
func one[R any](key string, object R) reply { return reply{map[string]R{key: object}} }

// page answers with the requested page of the rows, rendering only those.
func page[T, R any](c *call, key string, rows []T, render func(T) R) reply {
	from := min(c.paging.offset, len(rows))
	to := len(rows)
	if c.paging.size >= 0 {
		to = min(from+c.paging.size, to)
	}
	return listOf(key, len(rows), each(rows[from:to], render))
}

// listOf answers with rows that are already rendered and paged.
func listOf[R any](key string, count int, rows []R) reply {
	body := map[string]any{}
	if count > 0 {
		body["count"] = count
	}
	if len(rows) > 0 {
		body[key] = rows
	}
	return reply{body}
}

// each maps a slice. The result is never nil, so that it is sent as [] and not as null.
func each[T, R any](rows []T, render func(T) R) []R {
	rendered := make([]R, len(rows))
	for i, row := range rows {
		rendered[i] = render(row)
	}
	return rendered
}

// joined renders rows as one comma-separated value.
func joined[T any](rows []T, render func(T) string) string {
	return strings.Join(each(rows, render), ",")
}

const dateLayout = "2006-01-02T15:04:05-0700"

func date(t time.Time) string { return t.UTC().Format(dateLayout) }

// paging is the window that a list command asked for. A size of -1 means everything.
type paging struct{ offset, size int }

func (c *call) readPaging() error {
	var p struct{ Page, PageSize *int }
	if err := c.bind(&p); err != nil {
		return err
	}
	limit := int(c.settingInt("default.page.size"))
	size := valueOr(p.PageSize, limit)
	switch {
	case size > limit:
		return invalid("Page size can't exceed max allowed page size value: %d", limit)
	case size == -1 && p.Page != nil:
		return invalid("Can't specify page parameter when pagesize is -1 (Unlimited)")
	case p.Page != nil && p.PageSize == nil:
		return failure(codeInvalid, `"pagesize" parameter is required when "page" is specified`)
	case p.Page == nil && p.PageSize != nil && size != -1:
		return failure(codeInvalid, `"page" parameter is required when "pagesize" is specified`)
	case size < -1:
		return syntaxError(strconv.Itoa(size))
	}
	c.paging = paging{offset: max(valueOr(p.Page, 1)-1, 0) * max(size, 0), size: size}
	return nil
}
