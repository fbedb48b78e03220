package simulator

import (
	"errors"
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

// An answer is an HTTP response that has not been sent yet.
type answer struct {
	status      int
	contentType string
	body        []byte
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.traffic.isAway() {
		reset(w)
		return
	}
	params, refusal := readRequest(w, r)
	if refusal != nil {
		refusal.send(w)
		return
	}
	cmd := s.commands[params.Get("command")]
	fault := s.traffic.admit(params, cmd != nil && cmd.start != nil)
	var result answer
	if fault.acts() {
		result = s.execute(r.Method, params, fault == FailJob)
	}
	if s.options.Latency > 0 {
		select {
		case <-time.After(s.options.Latency):
		case <-r.Context().Done():
			return
		}
	}
	fault.deliver(w, r, params, result)
}

// readRequest returns the parameters, or what Jetty answers without asking the API.
func readRequest(w http.ResponseWriter, r *http.Request) (url.Values, *answer) {
	switch {
	case len(r.URL.RequestURI()) > maxURI:
		return nil, &answer{http.StatusRequestURITooLong, jettyHTML, []byte("<h1>Bad Message 414</h1><pre>reason: URI Too Long</pre>")}
	case r.URL.Path == "/client":
		return nil, redirect(w, r, http.StatusFound, "/client/")
	case !strings.HasPrefix(r.URL.Path, "/client/"):
		return nil, redirect(w, r, http.StatusMovedPermanently, "/client"+r.URL.Path)
	case r.URL.Path == "/client/":
		return nil, &answer{http.StatusOK, "text/html", []byte("<!DOCTYPE html>\n<html><head><title>CloudStack</title></head><body></body></html>\n")}
	case r.URL.Path != "/client/api" && !strings.HasPrefix(r.URL.Path, "/client/api/"):
		return nil, jettyPage(http.StatusNotFound, "Not Found")
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		return nil, &answer{status: http.StatusMethodNotAllowed}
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
func redirect(w http.ResponseWriter, r *http.Request, status int, path string) *answer {
	target := url.URL{Scheme: "http", Host: r.Host, Path: path, RawQuery: r.URL.RawQuery}
	if r.TLS != nil {
		target.Scheme = "https"
	}
	w.Header().Set("Location", target.String())
	return &answer{status: status}
}

func jettyPage(status int, message string) *answer {
	return &answer{status, jettyHTML, fmt.Appendf(nil, `<html>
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

func (a answer) sendHeader(w http.ResponseWriter) {
	if a.contentType != "" {
		w.Header().Set("Content-Type", a.contentType)
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(a.body)))
	w.WriteHeader(a.status)
}

func (a answer) send(w http.ResponseWriter) {
	a.sendHeader(w)
	_, _ = w.Write(a.body) // A client that has left needs no answer.
}

// execute runs one API request. Replies point into the state, so they are encoded under the lock too.
func (s *Server) execute(method string, params url.Values, failJob bool) answer {
	sent := make(map[string]string, len(params))
	for key := range params {
		sent[key] = params.Get(key)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catchUp()

	c, key, err := s.authenticate(method, sent)
	out := envelope{key: key, xml: sent["response"] != "json"}
	if err != nil {
		return out.refuse(asAPIError(err))
	}
	result, err := c.dispatch(sent, failJob)
	if err != nil {
		refusal := asAPIError(err)
		if _, uncaught := errors.AsType[uncaughtError](err); (uncaught || refusal.cause == causeRuntime) && !c.isRoot() {
			refusal.text = "Internal error executing command, please contact your system administrator"
		}
		if citing, ok := errors.AsType[citingError](err); ok {
			return out.refuse(refusal, citing.cited)
		}
		return out.refuse(refusal)
	}
	out.urlEncode = s.settingBool("encode.api.response")
	return out.wrap(http.StatusOK, result)
}

func (c *call) dispatch(sent map[string]string, failJob bool) (reply, error) {
	if err := c.unpack(sent); err != nil {
		return reply{}, err
	}
	c.paging.size = -1
	if strings.HasPrefix(c.command.name, "list") {
		if err := c.readPaging(); err != nil {
			return reply{}, err
		}
	}
	if c.command.start != nil {
		return c.submit(failJob)
	}
	return c.command.run(c)
}
