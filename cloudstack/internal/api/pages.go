package api

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
)

// eachPage hands over the new rows of each page, until take returns false. It sends the first request unpaged, because
// the operator sets the page size and a larger one is refused. If rows are missing, that reply's length is the largest
// page size.
func (c *Client) eachPage(ctx context.Context, r Request, key string, take func([]json.RawMessage) bool) error {
	first, count, err := c.listPage(ctx, r, key)
	if err != nil {
		return err
	}
	limit, read := len(first), listSize{command: r.command}
	if err := read.add(first, count, limit); err != nil {
		return err
	}
	if limit == 0 && count == 1 && r.countsDeleted {
		return nil
	}
	if limit == 0 && count > 0 {
		problem := fmt.Sprintf("the reply counts %d rows but holds no %q", count, key)
		return &TransportError{Command: r.command, Problem: problem}
	}
	if !take(first) || limit >= count {
		return nil
	}
	p := pager{firstRow: first[0], seen: map[rowHash]bool{}, limit: limit, count: count, fewest: count, end: limit}
	p.note(identitiesOf(first), true)
	for p.end < p.count {
		page, size := pageAt(p.end, limit)
		paging := Params{"page": strconv.Itoa(page), "pagesize": strconv.Itoa(size)}
		more, total, err := c.listPage(ctx, r.With(paging), key)
		if err != nil {
			return err
		}
		fresh := p.advance(more, total, (page-1)*size, page*size)
		if err := read.add(fresh, total, limit); err != nil || !take(fresh) {
			return err
		}
	}
	return nil
}

type rowHash = [sha256.Size]byte

// A pager joins the pages of a list that others may change meanwhile. The server cuts pages by offset, so a create
// pushes a row onto the next page as well, and a delete pulls one onto a page that was read already. The count does
// not show a delete that a create has made up for. So each page starts with a row of the one before, which proves
// that no row lies between them.
type pager struct {
	firstRow json.RawMessage
	// seen holds the rows that were handed over. It is true for those before which no row can be missing.
	seen map[rowHash]bool
	// limit is the largest page size. count is the latest length of the list, and fewest the lowest.
	limit, count, fewest int
	// end is the offset up to which the list is read. doubted is the furthest one at which the proof was missing, and
	// doubts is how often the pager has gone back without getting past it.
	end, doubted, doubts int
}

// maxDoubts ends the search for a proof in a list whose rows never look the same twice.
const maxDoubts = 8

// pageAt returns the page that reaches furthest among those that hold the row before the offset. With tiny pages there
// may be none that holds a new row too, and then it is the page that starts at the offset.
func pageAt(offset, limit int) (page, size int) {
	page, size = offset/limit+1, limit
	for candidate, furthest := limit, offset; candidate > 1 && offset > 0; candidate-- {
		if number := (offset-1)/candidate + 1; number*candidate > furthest {
			page, size, furthest = number, candidate, number*candidate
		}
	}
	return page, size
}

// advance returns the new rows of the page between two offsets, and decides where to go on.
func (p *pager) advance(page []json.RawMessage, total, start, end int) []json.RawMessage {
	var fresh []json.RawMessage
	identities, joined := identitiesOf(page), false
	for i, identity := range identities {
		gapless, seen := p.seen[identity]
		if joined = joined || gapless; !seen {
			fresh = append(fresh, page[i])
		}
	}
	p.note(identities, false)
	// A command that drops rows after it has cut the page may never give the proof. So the pager goes back once, and
	// again only while the list is seen to move.
	moved := len(fresh) > 0 || total < p.count
	doubtful := len(page) > 0 && p.end > p.doubted || moved && p.doubts < maxDoubts
	switch {
	case total < p.fewest && !joined:
		p.end, p.fewest = max(p.end-max(p.count-total, p.limit), 0), total
	case start < p.end && !joined && doubtful:
		p.end, p.doubted, p.doubts = max(p.end-p.limit, 0), max(p.doubted, p.end), p.doubts+1
	case len(page) == 0, start > 0 && total == p.count && bytes.Equal(page[0], p.firstRow):
		p.end = total // Past the end, or a command that ignores paging.
	default:
		if p.note(identities, true); end > p.doubted {
			p.doubts = 0
		}
		p.end, p.fewest = end, min(p.fewest, total)
	}
	p.count = total
	return fresh
}

func (p *pager) note(identities []rowHash, gapless bool) {
	for _, identity := range identities {
		p.seen[identity] = p.seen[identity] || gapless
	}
}

func identitiesOf(page []json.RawMessage) []rowHash {
	identities := make([]rowHash, len(page))
	for i, row := range page {
		identities[i] = rowIdentity(row)
	}
	return identities
}

// rowIdentity stays the same when a row's figures change between two pages. Some objects have a row for each zone.
func rowIdentity(row json.RawMessage) rowHash {
	var head struct{ ID, ZoneID string }
	if json.Unmarshal(row, &head) != nil || head.ID == "" {
		return sha256.Sum256(row)
	}
	return sha256.Sum256([]byte(head.ID + " " + head.ZoneID))
}
