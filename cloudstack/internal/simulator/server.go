package simulator

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const defaultVersion = "4.23.0.0-SNAPSHOT"

// Options shape a Server. The zero value is an instant 4.23 server with pages of 500 rows.
type Options struct {
	// Latency delays every answer.
	Latency time.Duration
	// JobDuration is how long every asynchronous job stays pending.
	JobDuration time.Duration
	// PageSize is the default.page.size setting.
	PageSize int
	// Version is the CloudStack release to imitate, such as "4.20" or "4.20.1.0".
	Version string
	// BareHosts leaves the GPUs of each host unknown until discoverGpuDevices is called for it.
	BareHosts bool
	// QuietHosts turns off the report of its GPUs that each host makes every minute, for tests that it would disturb.
	QuietHosts bool
	// VolumeStep makes primary storage round the size of each volume up to a multiple of this many GiB, as PowerFlex
	// does with 8.
	VolumeStep int64
	// StoragePolicies names the zone's vSphere storage policies. Without any, the cloud has no VMware plugin.
	StoragePolicies []string
}

// Server is one CloudStack cloud. It is an http.Handler that serves the API at /client/api.
type Server struct {
	options  Options
	families []*family
	commands map[string]*command
	traffic  traffic

	mu       sync.Mutex
	tables   map[reflect.Type]*table
	settings map[string]*setting
	timers   []timer
	// clock is the time of the request or timer that is running; skew lets tests move it ahead.
	clock time.Time
	skew  time.Duration

	// The fixed points of the starting inventory.
	root      *domain
	admin     *account
	zone      *zone
	adminKeys *apiKeyPair
}

// New returns a cloud that holds the starting inventory.
func New(options Options) *Server {
	options.Version = cmp.Or(options.Version, defaultVersion)
	if missing := 3 - strings.Count(options.Version, "."); missing > 0 {
		options.Version += strings.Repeat(".0", missing)
	}
	s := &Server{
		options:  options,
		families: families,
		commands: map[string]*command{},
		tables:   map[reflect.Type]*table{},
		settings: map[string]*setting{},
		clock:    time.Now(),
	}
	for _, f := range s.families {
		for i := range f.commands {
			if cmd := &f.commands[i]; s.atLeast(cmd.added) {
				s.commands[cmd.name] = cmd
			}
		}
		for _, declared := range f.settings {
			declared.initial = declared.value
			s.settings[declared.name] = &declared
		}
	}
	if options.PageSize > 0 {
		s.settings["default.page.size"].value = strconv.Itoa(options.PageSize)
	}
	for _, f := range s.families {
		if f.seed != nil {
			f.seed(s)
		}
	}
	return s
}

// AdminKeys returns the root admin's key pair.
func (s *Server) AdminKeys() (apiKey, secretKey string) {
	return s.adminKeys.apiKey, s.adminKeys.secretKey
}

// IsRead reports whether a command changes nothing, as the server judges it: by its name.
func IsRead(command string) bool { return readingCommand.MatchString(command) }

// StartsJob reports whether the server answers a command with a job.
func (s *Server) StartsJob(command string) bool {
	cmd := s.commands[command]
	return cmd != nil && cmd.start != nil
}

// atLeast reports whether the imitated release is the given one, such as "4.21", or later.
func (s *Server) atLeast(release string) bool {
	return release == "" || s.options.Version == defaultVersion ||
		slices.Compare(releaseNumbers(s.options.Version), releaseNumbers(release)) >= 0
}

func releaseNumbers(version string) []int {
	n := make([]int, 3)
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2]) // Parts that are left out stay 0.
	return n
}

// A timer is work that is due at a later time. There are no goroutines: each request first runs what has become due.
type timer struct {
	due time.Time
	run func()
}

func (s *Server) now() time.Time { return s.clock }

// after runs f once the delay has passed, and never within the current request.
func (s *Server) after(delay time.Duration, f func()) {
	due := s.clock.Add(delay)
	at, _ := slices.BinarySearchFunc(s.timers, due, func(t timer, due time.Time) int {
		return cmp.Or(t.due.Compare(due), -1)
	})
	s.timers = slices.Insert(s.timers, at, timer{due, f})
}

// catchUp runs the timers that are due, each at its own time, and sets the clock.
func (s *Server) catchUp() {
	now := time.Now().Add(s.skew)
	for len(s.timers) > 0 && !s.timers[0].due.After(now) {
		next := s.timers[0]
		s.timers = s.timers[1:]
		s.clock = next.due
		next.run()
	}
	s.clock = now
}
