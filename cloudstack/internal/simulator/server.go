package simulator

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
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
	// Empty starts the cloud without a zone, as after a new installation.
	Empty bool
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
	// The listener brings ServeHTTP, Inject, Away, ClearFaults, Requests and ResetRequests.
	listener
	*database
	options  Options
	families []*family
	commands map[string]*command

	mu       sync.Mutex
	settings map[string]*setting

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
		database: engine.NewDatabase(options.Version),
		options:  options,
		families: families,
		commands: map[string]*command{},
		settings: map[string]*setting{},
	}
	s.listener = listener{Latency: options.Latency, Async: s.StartsJob, Execute: s.execute}
	for _, f := range s.families {
		for i := range f.commands {
			if cmd := &f.commands[i]; s.AtLeast(cmd.added) {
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

// execute runs one API request. Replies point into the state, so they are encoded under the lock too.
func (s *Server) execute(method string, params url.Values, failJob bool) engine.Answer {
	sent := make(map[string]string, len(params))
	for key := range params {
		sent[key] = params.Get(key)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.CatchUp()

	c, key, err := s.authenticate(method, sent)
	out := engine.Envelope{Key: key, XML: sent["response"] != "json"}
	if err != nil {
		return out.Refuse(err, true)
	}
	result, err := c.dispatch(sent, failJob)
	if err != nil {
		return out.Refuse(err, c.isRoot())
	}
	out.URLEncode = s.settingBool("encode.api.response")
	return out.Wrap(http.StatusOK, result)
}

func (c *call) dispatch(sent map[string]string, failJob bool) (reply, error) {
	if err := c.Unpack(sent); err != nil {
		return reply{}, err
	}
	if strings.HasPrefix(c.command.name, "list") {
		if err := c.ReadPaging(int(c.settingInt("default.page.size"))); err != nil {
			return reply{}, err
		}
	}
	if c.command.start != nil {
		return c.submit(failJob)
	}
	return c.command.run(c)
}
