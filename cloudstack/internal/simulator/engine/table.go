package engine

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A Record is what every stored object embeds.
type Record struct {
	ID string
	// Num is the database row number, which some error texts and details show.
	Num     int64
	Created time.Time
	// Removed marks a soft delete: lists skip the row, but its ID still passes as a parameter.
	Removed bool
}

// Base returns the record of the row that embeds it.
func (r *Record) Base() *Record { return r }

// An Entity is a pointer to a struct that embeds [Record]. Each such type has a table of its own.
type Entity interface{ Base() *Record }

type table struct {
	rows    []Entity
	byID    map[string]Entity
	lastNum int64
}

// A Store is a [Database], or a value that embeds one.
type Store interface {
	tableFor(reflect.Type) *table
	Now() time.Time
}

func (db *Database) tableFor(kind reflect.Type) *table {
	t := db.tables[kind]
	if t == nil {
		t = &table{byID: map[string]Entity{}}
		db.tables[kind] = t
	}
	return t
}

func (t *table) position(num int64) (int, bool) {
	return slices.BinarySearchFunc(t.rows, num, func(e Entity, num int64) int { return cmp.Compare(e.Base().Num, num) })
}

// Insert stores a row and gives it a row number, a creation time and, unless it has one, an ID.
func Insert[T Entity](s Store, row T) T {
	t, r := s.tableFor(reflect.TypeFor[T]()), row.Base()
	t.lastNum++
	r.Num, r.Created = t.lastNum, s.Now()
	if r.ID == "" {
		r.ID = NewUUID()
	}
	t.rows = append(t.rows, row)
	t.byID[strings.ToLower(r.ID)] = row
	return row
}

// Erase deletes a row physically, so that its ID is as unknown as one that never existed.
func Erase[T Entity](s Store, row T) {
	t, r := s.tableFor(reflect.TypeFor[T]()), row.Base()
	r.Removed = true
	if at, ok := t.position(r.Num); ok {
		t.rows = slices.Delete(t.rows, at, at+1)
		delete(t.byID, strings.ToLower(r.ID))
	}
}

// Find returns the row with that ID, even a removed one, or nil.
func Find[T Entity](s Store, id string) T {
	row, _ := s.tableFor(reflect.TypeFor[T]()).byID[strings.ToLower(id)].(T)
	return row
}

// WithRemoved returns the rows that match, removed ones too, in creation order.
func WithRemoved[T Entity](s Store, match func(T) bool) []T {
	var rows []T
	for _, e := range s.tableFor(reflect.TypeFor[T]()).rows {
		if row := e.(T); match(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Where returns the live rows that match, in creation order. The slice is the caller's own.
func Where[T Entity](s Store, match func(T) bool) []T {
	return WithRemoved(s, func(row T) bool { return !row.Base().Removed && match(row) })
}

// All returns every live row, in creation order.
func All[T Entity](s Store) []T {
	return Where(s, func(T) bool { return true })
}

// First returns the oldest live row that matches, or nil.
func First[T Entity](s Store, match func(T) bool) (none T) {
	for _, e := range s.tableFor(reflect.TypeFor[T]()).rows {
		if row := e.(T); !row.Base().Removed && match(row) {
			return row
		}
	}
	return none
}

// Narrow is [Where] for a list command: if the id parameter named a row, only that one is tried.
func Narrow[T Entity](s Store, id T, match func(T) bool) []T {
	var absent T
	switch {
	case Entity(id) == Entity(absent):
		return Where(s, match)
	case !id.Base().Removed && match(id):
		return []T{id}
	}
	return nil
}

// NewUUID returns a random ID.
func NewUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
