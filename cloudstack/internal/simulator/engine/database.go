package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"
)

// A Database is the state of one server: its release, its tables, its clock and the work that waits for a later time.
// It is not safe for concurrent use.
type Database struct {
	release []int
	tables  map[reflect.Type]*table
	timers  []timer
	clock   time.Time
	skew    time.Duration
}

// NewDatabase returns the empty database of a server with that version, such as "4.20.1.0".
func NewDatabase(version string) *Database {
	return &Database{release: ReleaseNumbers(version), tables: map[reflect.Type]*table{}, clock: time.Now()}
}

// AtLeast reports whether the imitated release is the given one, such as "4.21", or later.
func (db *Database) AtLeast(release string) bool {
	return release == "" || slices.Compare(db.release, ReleaseNumbers(release)) >= 0
}

// ReleaseNumbers returns the first three numbers of a version.
func ReleaseNumbers(version string) []int {
	n := make([]int, 3)
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2]) // Parts that are left out stay 0.
	return n
}

// A timer is work that is due at a later time. There are no goroutines: each request first runs what has become due.
type timer struct {
	due time.Time
	run func()
}

// Now is the time of the request or timer that is running.
func (db *Database) Now() time.Time { return db.clock }

// After runs f once the delay has passed, and never within the current request.
func (db *Database) After(delay time.Duration, f func()) {
	due := db.clock.Add(delay)
	at, _ := slices.BinarySearchFunc(db.timers, due, func(t timer, due time.Time) int {
		return cmp.Or(t.due.Compare(due), -1)
	})
	db.timers = slices.Insert(db.timers, at, timer{due, f})
}

// CatchUp runs the timers that are due, each at its own time, and sets the clock.
func (db *Database) CatchUp() {
	now := time.Now().Add(db.skew)
	for len(db.timers) > 0 && !db.timers[0].due.After(now) {
		next := db.timers[0]
		db.timers = db.timers[1:]
		db.clock = next.due
		next.run()
	}
	db.clock = now
}

// Advance moves the clock ahead. The next request sees the new time.
func (db *Database) Advance(d time.Duration) { db.skew += d }
