package simulator

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// object is decoded JSON. Its numbers are json.Number.
type object = map[string]any

// A testClient calls a server in process. Parameters are written as "name=value".
type testClient struct {
	t                 *testing.T
	server            *Server
	apiKey, secretKey string
}

// newTestClient returns the root admin of a new server.
func newTestClient(t *testing.T, options Options) *testClient {
	c := &testClient{t: t, server: New(options)}
	c.apiKey, c.secretKey = c.server.AdminKeys()
	return c
}

// as returns a client for a new account with that role, such as "User" or "Domain Admin", in the domain ("" for ROOT).
func (c *testClient) as(name, roleName, domainID string) *testClient {
	s, d := c.server, c.server.root
	if domainID != "" {
		d = find[*domain](s, domainID)
	}
	a := insert(s, &account{name: name, domain: d, role: first(s, func(r *role) bool { return r.name == roleName })})
	keys := s.newAPIKeyPair(insert(s, &user{account: a, name: name}))
	return &testClient{c.t, s, keys.apiKey, keys.secretKey}
}

// wait moves the server's clock ahead.
func (c *testClient) wait(d time.Duration) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.server.Advance(d)
}

// signed returns the form of a request.
func (c *testClient) signed(command string, params ...string) url.Values {
	sent := map[string]string{"command": command, "apikey": c.apiKey, "response": "json"}
	for _, param := range params {
		name, value, _ := strings.Cut(param, "=")
		sent[name] = value
	}
	form := url.Values{"signature": {engine.Sign(sent, c.secretKey)}}
	for name, value := range sent {
		form.Set(name, value)
	}
	return form
}

// send makes one request and returns the status and the whole body.
func (c *testClient) send(command string, params ...string) (int, object) {
	c.t.Helper()
	request := httptest.NewRequest(http.MethodPost, "/client/api",
		strings.NewReader(c.signed(command, params...).Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response := httptest.NewRecorder()
	c.server.ServeHTTP(response, request)
	return response.Code, decodeObject(c.t, response.Body.Bytes())
}

// exchange makes one request and follows its job. It returns "status", "reply" and "job", as a transcript has them.
func (c *testClient) exchange(command string, params ...string) object {
	c.t.Helper()
	status, body := c.send(command, params...)
	answer := object{"status": json.Number(strconv.Itoa(status)), "reply": body}
	jobID, async := only(body)["jobid"].(string)
	if !async || command == "queryAsyncJobResult" {
		return answer
	}
	c.wait(c.server.options.JobDuration)
	_, body = c.send("queryAsyncJobResult", "jobid="+jobID)
	job := only(body)
	answer["job"] = object{"jobstatus": job["jobstatus"], "jobresultcode": job["jobresultcode"],
		"jobresult": job["jobresult"]}
	return answer
}

// result returns what is inside the envelope, or the result of the job.
func (c *testClient) result(command string, params ...string) object {
	c.t.Helper()
	answer := c.exchange(command, params...)
	if job, ok := answer["job"].(object); ok {
		return job["jobresult"].(object)
	}
	return only(answer["reply"].(object))
}

// call is result for a command that must succeed.
func (c *testClient) call(command string, params ...string) object {
	c.t.Helper()
	result := c.result(command, params...)
	require.NotContains(c.t, result, "errorcode", command)
	return result
}

// one returns the object that a create or an update answers with.
func (c *testClient) one(command string, params ...string) object {
	c.t.Helper()
	return only(c.call(command, params...))
}

// create returns the ID of a new object.
func (c *testClient) create(command string, params ...string) string {
	c.t.Helper()
	return c.one(command, params...)["id"].(string)
}

// rows returns the rows of a list.
func (c *testClient) rows(command string, params ...string) []object {
	c.t.Helper()
	for _, value := range c.call(command, params...) {
		if rows, ok := value.([]any); ok {
			return each(rows, func(row any) object { return row.(object) })
		}
	}
	return nil
}

// column returns one text field of each row of a list.
func (c *testClient) column(field, command string, params ...string) []string {
	c.t.Helper()
	return each(c.rows(command, params...), func(row object) string { return row[field].(string) })
}

// refused demands that the command, or its job, fails with the code and a text that holds the fragment.
func (c *testClient) refused(code int, fragment, command string, params ...string) {
	c.t.Helper()
	result := c.result(command, params...)
	require.Equal(c.t, json.Number(strconv.Itoa(code)), result["errorcode"], "%s %v: %v", command, params, result)
	require.Contains(c.t, result["errortext"], fragment)
}

// only returns the object under the single key of an envelope or a result.
func only(wrapper object) object {
	for _, value := range wrapper {
		inner, _ := value.(object)
		return inner
	}
	return nil
}

func decodeObject(t *testing.T, text []byte) object {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var decoded object
	require.NoError(t, decoder.Decode(&decoded), "%s", text)
	return decoded
}
