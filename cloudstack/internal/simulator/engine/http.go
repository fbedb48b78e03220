package engine

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Jetty's limits.
const (
	maxURI      = 8 << 10
	maxFormSize = 1 << 20
	maxFormKeys = 5000
)

const jettyHTML = "text/html;charset=iso-8859-1"

// An Answer is an HTTP response that has not been sent yet.
type Answer struct {
	status      int
	contentType string
	body        []byte
}

// A Listener is the web server in front of the API. It is an http.Handler.
type Listener struct {
	Traffic
	// Latency delays every answer.
	Latency time.Duration
	// Async reports whether a command answers with a job.
	Async func(command string) bool
	// Execute runs one API request. If failJob is set, the job that the request starts must fail.
	Execute func(method string, params url.Values, failJob bool) Answer
}

// ServeHTTP answers one request.
func (l *Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if l.isAway() {
		reset(w)
		return
	}
	params, refusal := readRequest(w, r)
	if refusal != nil {
		refusal.send(w)
		return
	}
	fault := l.admit(params, l.Async(params.Get("command")))
	var result Answer
	if fault.acts() {
		result = l.Execute(r.Method, params, fault == FailJob)
	}
	if l.Latency > 0 {
		select {
		case <-time.After(l.Latency):
		case <-r.Context().Done():
			return
		}
	}
	fault.deliver(w, r, params, result)
}

// readRequest returns the parameters, or what Jetty answers without asking the API.
func readRequest(w http.ResponseWriter, r *http.Request) (url.Values, *Answer) {
	switch {
	case len(r.URL.RequestURI()) > maxURI:
		return nil, &Answer{http.StatusRequestURITooLong, jettyHTML,
			[]byte("<h1>Bad Message 414</h1><pre>reason: URI Too Long</pre>")}
	case r.URL.Path == "/client":
		return nil, redirect(w, r, http.StatusFound, "/client/")
	case !strings.HasPrefix(r.URL.Path, "/client/"):
		return nil, redirect(w, r, http.StatusMovedPermanently, "/client"+r.URL.Path)
	case r.URL.Path == "/client/":
		return nil, &Answer{http.StatusOK, "text/html",
			[]byte("<!DOCTYPE html>\n<html><head><title>CloudStack</title></head><body></body></html>\n")}
	case r.URL.Path != "/client/api" && !strings.HasPrefix(r.URL.Path, "/client/api/"):
		return nil, jettyPage(http.StatusNotFound, "Not Found")
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		return nil, &Answer{status: http.StatusMethodNotAllowed}
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormSize)
	if err := r.ParseForm(); err != nil || len(r.Form) > maxFormKeys {
		return nil, jettyPage(http.StatusBadRequest, "Unable to parse form content")
	}
	for key, values := range r.URL.Query() {
		r.Form[key] = values
	}
	return r.Form, nil
}

// redirect keeps the query, but a client that follows it turns a POST into a GET without its body.
func redirect(w http.ResponseWriter, r *http.Request, status int, path string) *Answer {
	target := url.URL{Scheme: "http", Host: r.Host, Path: path, RawQuery: r.URL.RawQuery}
	if r.TLS != nil {
		target.Scheme = "https"
	}
	w.Header().Set("Location", target.String())
	return &Answer{status: status}
}

func jettyPage(status int, message string) *Answer {
	return &Answer{status, jettyHTML, fmt.Appendf(nil, `<html>
<head>
<meta http-equiv="Content-Type" content="text/html;charset=ISO-8859-1"/>
<title>Error %[1]d %[2]s</title>
</head>
<body><h2>HTTP ERROR %[1]d %[2]s</h2>
<table>
<tr><th>STATUS:</th><td>%[1]d</td></tr>
<tr><th>MESSAGE:</th><td>%[2]s</td></tr>
</table>

</body>
</html>
`, status, message)}
}

func (a Answer) sendHeader(w http.ResponseWriter) {
	if a.contentType != "" {
		w.Header().Set("Content-Type", a.contentType)
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(a.body)))
	w.WriteHeader(a.status)
}

func (a Answer) send(w http.ResponseWriter) {
	a.sendHeader(w)
	_, _ = w.Write(a.body) // A client that has left needs no answer.
}
