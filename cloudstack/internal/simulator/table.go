package simulator

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A record is what every stored object embeds.
type record struct {
	id string
	// num is the database row number, which some error texts and details show.
	num     int64
	created time.Time
	// removed marks a soft delete: lists skip the row, but its ID still passes as a parameter.
	removed bool
}

func (r *record) base() *record { return r }

// An entity is a pointer to a struct that embeds record. Each such type has a table of its own.
type entity interface{ base() *record }

type table struct {
	rows    []entity
	byID    map[string]entity
	lastNum int64
}

// A store is a *Server or a *call.
type store interface {
	tableFor(reflect.Type) *table
	now() time.Time
}

func (s *Server) tableFor(kind reflect.Type) *table {
	t := s.tables[kind]
	if t == nil {
		t = &table{byID: map[string]entity{}}
		s.tables[kind] = t
	}
	return t
}

func (t *table) position(num int64) (int, bool) {
	return slices.BinarySearchFunc(t.rows, num, func(e entity, num int64) int { return cmp.Compare(e.base().num, num) })
}

// insert stores a row and gives it a row number, a creation time and, unless it has one, an ID.
func insert[T entity](s store, row T) T {
	t, r := s.tableFor(reflect.TypeFor[T]()), row.base()
	t.lastNum++
	r.num, r.created = t.lastNum, s.now()
	if r.id == "" {
		r.id = newUUID()
	}
	t.rows = append(t.rows, row)
	t.byID[strings.ToLower(r.id)] = row
	return row
}

// erase deletes a row physically, so that its ID is as unknown as one that never existed.
func erase[T entity](s store, row T) {
	t, r := s.tableFor(reflect.TypeFor[T]()), row.base()
	r.removed = true
	if at, ok := t.position(r.num); ok {
		t.rows = slices.Delete(t.rows, at, at+1)
		delete(t.byID, strings.ToLower(r.id))
	}
}

// find returns the row with that ID, even a removed one, or nil.
func find[T entity](s store, id string) T {
	row, _ := s.tableFor(reflect.TypeFor[T]()).byID[strings.ToLower(id)].(T)
	return row
}

// withRemoved returns the rows that match, removed ones too, in creation order.
func withRemoved[T entity](s store, match func(T) bool) []T {
	var rows []T
	for _, e := range s.tableFor(reflect.TypeFor[T]()).rows {
		if row := e.(T); match(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// where returns the live rows that match, in creation order. The slice is the caller's own.
func where[T entity](s store, match func(T) bool) []T {
	return withRemoved(s, func(row T) bool { return !row.base().removed && match(row) })
}

// all returns every live row, in creation order.
func all[T entity](s store) []T {
	return where(s, func(T) bool { return true })
}

// first returns the oldest live row that matches, or nil.
func first[T entity](s store, match func(T) bool) (none T) {
	for _, e := range s.tableFor(reflect.TypeFor[T]()).rows {
		if row := e.(T); !row.base().removed && match(row) {
			return row
		}
	}
	return none
}

// narrow is where for a list command: if the id parameter named a row, only that one is tried.
func narrow[T interface {
	entity
	comparable
}](s store, id T, match func(T) bool) []T {
	var absent T
	switch {
	case id == absent:
		return where(s, match)
	case !id.base().removed && match(id):
		return []T{id}
	}
	return nil
}

func newUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
