package fleet

import (
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

// A gate stands between the provider and the simulator, and lets a test decide the fate of each request.
type gate struct {
	sim *simulator.Server
	// exclusive keeps other requests away from a fault that is meant for one.
	exclusive sync.Mutex

	mu     sync.Mutex
	meddle http.HandlerFunc // nil lets everything pass
	spent  map[string]string
	jobs   map[string]string
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	g.mu.Lock()
	meddle := g.meddle
	if id := r.Form.Get("customjobid"); g.sim.StartsJob(command(r)) {
		g.jobs[id] = command(r)
	}
	g.mu.Unlock()
	if meddle == nil {
		meddle = g.pass
	}
	meddle(w, r)
}

func command(r *http.Request) string { return r.Form.Get("command") }

func (g *gate) set(meddle http.HandlerFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.meddle = meddle
}

func (g *gate) pass(w http.ResponseWriter, r *http.Request) {
	g.exclusive.Lock()
	defer g.exclusive.Unlock()
	g.sim.ServeHTTP(w, r)
}

// first reports whether this is the first time for the key, and if so counts it as a fault that hit the command.
func (g *gate) first(command, key string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, spent := g.spent[command+key]
	g.spent[command+key] = command
	return !spent
}

// hits returns the command of every fault so far.
func (g *gate) hits() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.spent))
}

// polled returns the command whose job the request asks about, if it does.
func (g *gate) polled(r *http.Request) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.jobs[r.Form.Get("jobid")]
}

// A choice picks the requests that go wrong.
type choice func(*http.Request) bool

// inject makes the chosen requests go wrong in one of these ways, which is always the same for a command.
func (g *gate) inject(chosen choice, kinds ...simulator.FaultKind) {
	g.set(func(w http.ResponseWriter, r *http.Request) {
		kind := kinds[int(crc32.ChecksumIEEE([]byte(command(r)))>>1)%len(kinds)]
		switch {
		case !chosen(r):
			g.pass(w, r)
		case kind == simulator.Stall: // The simulator's own would keep its exclusive.
			g.pass(httptest.NewRecorder(), r)
			<-r.Context().Done()
		default:
			g.exclusive.Lock()
			defer g.exclusive.Unlock()
			g.sim.Inject(simulator.Fault{Kind: kind, Command: command(r)})
			defer g.sim.ClearFaults()
			g.sim.ServeHTTP(w, r)
		}
	})
}

// everyWrite chooses each write the first time that it is sent with its parameters.
func (g *gate) everyWrite(r *http.Request) bool {
	params := maps.Clone(r.Form)
	for _, varying := range []string{"customjobid", "expires", "signature"} {
		params.Del(varying)
	}
	return !simulator.IsRead(command(r)) && g.first(command(r), params.Encode())
}

// everyRead chooses the first request of each read command. Each call starts anew.
func (g *gate) everyRead() choice {
	round := fmt.Sprint(len(g.hits()))
	return func(r *http.Request) bool { return simulator.IsRead(command(r)) && g.first(command(r), round) }
}

// everyJob chooses the first request of each asynchronous command.
func (g *gate) everyJob(r *http.Request) bool {
	return g.sim.StartsJob(command(r)) && g.first(command(r), "")
}

// everyCommand chooses the first request of each write command.
func (g *gate) everyCommand(r *http.Request) bool {
	return !simulator.IsRead(command(r)) && g.first(command(r), "")
}
