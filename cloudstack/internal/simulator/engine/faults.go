package engine

import (
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// FaultKind is one way for a request to go wrong.
type FaultKind int

const (
	noFault FaultKind = iota
	// Throttled is CloudStack's own 429. The server does not act.
	Throttled
	// BadGateway is a proxy's 502 page. The server does not act.
	BadGateway
	// BadGatewayAfter is a proxy's 502 page after the server has acted.
	BadGatewayAfter
	// Unavailable is a proxy's 503 page. The server does not act.
	Unavailable
	// ResetBefore resets the connection before the server acts.
	ResetBefore
	// ResetAfter resets the connection after the server has acted.
	ResetAfter
	// CutOff sends half of the body after the server has acted.
	CutOff
	// UnrelatedBody is a 200 with JSON from some other service. The server does not act.
	UnrelatedBody
	// UnrelatedBodyAfter is the same after the server has acted.
	UnrelatedBodyAfter
	// Stall lets the server act, and then says nothing until the client leaves.
	Stall
	// FailJob makes the request's job fail with 530. It matches asynchronous commands only.
	FailJob
)

var faultNames = [...]string{
	"none", "Throttled", "BadGateway", "BadGatewayAfter", "Unavailable", "ResetBefore", "ResetAfter", "CutOff",
	"UnrelatedBody", "UnrelatedBodyAfter", "Stall", "FailJob",
}

func (k FaultKind) String() string { return faultNames[k] }

// Fault says which requests go wrong, and how.
type Fault struct {
	Kind FaultKind
	// Command limits the fault to one API command. Empty means any.
	Command string
	// Skip matching requests pass, and then Times of them are hit. A Times of 0 means 1, or no end if Rate is set.
	Skip, Times int
	// Rate, if above 0, is the probability that a matching request is hit, drawn from Seed.
	Rate float64
	Seed uint64
}

// Request is one API request as it was received.
type Request struct {
	Command string
	Params  url.Values
}

// maxRequests bounds the request log.
const maxRequests = 50_000

// Traffic is the network between client and server: it logs requests and breaks them.
type Traffic struct {
	mu        sync.Mutex
	faults    []*armedFault
	awayUntil time.Time
	requests  []Request
}

type armedFault struct {
	Fault
	dice *rand.Rand
}

// Inject adds a fault. When several would hit one request, the oldest does, and the others do not count that request.
func (t *Traffic) Inject(f Fault) {
	if f.Times == 0 && f.Rate <= 0 {
		f.Times = 1
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	dice := rand.New(rand.NewPCG(f.Seed, 0)) //nolint:gosec // Seeded on purpose.
	t.faults = append(t.faults, &armedFault{f, dice})
}

// Away resets every connection for the duration, as a restarting server does. Jobs go on meanwhile.
func (t *Traffic) Away(duration time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.awayUntil = time.Now().Add(duration)
}

// ClearFaults removes all faults and ends an absence.
func (t *Traffic) ClearFaults() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.faults, t.awayUntil = nil, time.Time{}
}

// Requests returns the latest 50,000 API requests, oldest first, those hit by a fault included.
func (t *Traffic) Requests() []Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.requests)
}

// ResetRequests empties the request log.
func (t *Traffic) ResetRequests() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests = nil
}

func (t *Traffic) isAway() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Now().Before(t.awayUntil)
}

// admit logs a request and picks the fault that hits it.
func (t *Traffic) admit(params url.Values, async bool) FaultKind {
	t.mu.Lock()
	defer t.mu.Unlock()
	name := params.Get("command")
	if len(t.requests) == maxRequests {
		t.requests = t.requests[1:]
	}
	t.requests = append(t.requests, Request{name, params})

	for i, f := range t.faults {
		switch {
		case f.Command != "" && f.Command != name, f.Kind == FailJob && !async:
		case f.Skip > 0:
			f.Skip--
		case f.Rate <= 0 || f.dice.Float64() < f.Rate:
			if f.Times--; f.Times == 0 {
				t.faults = slices.Delete(t.faults, i, i+1)
			}
			return f.Kind
		}
	}
	return noFault
}

// acts reports whether the request reaches its command.
func (k FaultKind) acts() bool {
	return !slices.Contains([]FaultKind{Throttled, BadGateway, Unavailable, ResetBefore, UnrelatedBody}, k)
}

// deliver sends the server's answer, or what the fault makes of it.
func (k FaultKind) deliver(w http.ResponseWriter, r *http.Request, params url.Values, result Answer) {
	switch k {
	case noFault, FailJob:
		result.send(w)
	case Throttled:
		out := Envelope{Key: strings.ToLower(params.Get("command")) + "response", XML: params.Get("response") != "json"}
		out.Refuse(TooManyCalls(100*time.Millisecond), true).send(w)
	case BadGateway, BadGatewayAfter:
		proxyPage(http.StatusBadGateway).send(w)
	case Unavailable:
		proxyPage(http.StatusServiceUnavailable).send(w)
	case UnrelatedBody, UnrelatedBodyAfter:
		Answer{http.StatusOK, "application/json", []byte(`{"status":"ok"}`)}.send(w)
	case ResetBefore, ResetAfter:
		reset(w)
	case CutOff:
		// The header promises the whole body, so net/http closes the connection when the handler returns.
		result.sendHeader(w)
		_, _ = w.Write(result.body[:len(result.body)/2])
	case Stall:
		<-r.Context().Done()
	}
}

func proxyPage(status int) Answer {
	return Answer{status, "text/html", fmt.Appendf(nil,
		"<html>\r\n<head><title>%[1]d %[2]s</title></head>\r\n<body>\r\n<h1>%[1]d %[2]s</h1>\r\n</body>\r\n</html>\r\n",
		status, http.StatusText(status))}
}

// reset ends the connection with a TCP reset.
func reset(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler) // HTTP/2 resets the stream instead.
	}
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
