package transcript

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

const (
	jobPause = 100 * time.Millisecond
	jobLimit = 10 * time.Minute
)

// A Client sends signed requests. It shares no code with the provider's, and hides nothing of an answer.
type Client struct {
	// Sleep waits between two polls. A test of the simulator moves its clock instead.
	Sleep func(time.Duration)

	endpoint, apiKey, secretKey string
	transport                   http.RoundTripper
}

// Connect returns a client for a server on this machine. A probe makes and deletes objects as root admin, so any other
// address is refused. The client uses no proxy and follows no redirect.
func Connect(endpoint, apiKey, secretKey string) (*Client, error) {
	target, err := url.Parse(endpoint)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New("the server's URL must look like http://127.0.0.1:8080/client/api")
	}
	if target.Hostname() == "localhost" {
		target.Host = strings.Replace(target.Host, "localhost", "127.0.0.1", 1)
	}
	if address, err := netip.ParseAddr(target.Hostname()); err != nil || !address.IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address: use a test server on this machine", target.Hostname())
	}
	transport := &http.Transport{ResponseHeaderTimeout: jobLimit, DisableKeepAlives: true}
	return &Client{time.Sleep, target.String(), apiKey, secretKey, transport}, nil
}

// InProcess returns a client that calls a handler, such as the simulator, without a network.
func InProcess(server http.Handler, apiKey, secretKey string) *Client {
	return &Client{time.Sleep, "http://127.0.0.1/client/api", apiKey, secretKey, handlerTransport{server}}
}

type handlerTransport struct{ http.Handler }

func (h handlerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

// Exchange sends one request and follows its job to the end. A refusal is an answer, not an error.
func (c *Client) Exchange(command string, params map[string]string) (Answer, error) {
	answer, err := c.send(command, params)
	id, async := answer.Result()["jobid"].(string)
	if err != nil || !async || command == "queryAsyncJobResult" {
		return answer, err
	}
	answer.Job, err = c.FinishedJob(id)
	return answer, err
}

// FinishedJob waits for a job, and returns the fields of it that a transcript keeps.
func (c *Client) FinishedJob(id string) (Object, error) {
	for range jobLimit / jobPause {
		answer, err := c.send("queryAsyncJobResult", map[string]string{"jobid": id})
		switch job := answer.Result(); {
		case err != nil:
			return nil, err
		case answer.Status != http.StatusOK:
			return nil, fmt.Errorf("asking for job %s: %v", id, job["errortext"])
		case job["jobstatus"] != json.Number("0"):
			return Object{
				"jobstatus": job["jobstatus"], "jobresultcode": job["jobresultcode"], "jobresult": job["jobresult"],
			}, nil
		}
		c.Sleep(jobPause)
	}
	return nil, fmt.Errorf("job %s is still running after %s", id, jobLimit)
}

func (c *Client) send(command string, params map[string]string) (Answer, error) {
	sent := map[string]string{"command": command, "apikey": c.apiKey, "response": "json"}
	maps.Copy(sent, params)
	form := url.Values{"signature": {engine.Sign(sent, c.secretKey)}}
	for name, value := range sent {
		form.Set(name, value)
	}
	request, err := http.NewRequest(http.MethodPost, c.endpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return Answer{}, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return Answer{}, fmt.Errorf("%s: %w", command, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return Answer{}, fmt.Errorf("%s: %w", command, err)
	}
	return ParseAnswer(response.StatusCode, body)
}

// ParseAnswer decodes a response, without following its job.
func ParseAnswer(status int, body []byte) (Answer, error) {
	answer := Answer{Status: status}
	if err := newDecoder(body).Decode(&answer.Reply); err != nil {
		return Answer{}, fmt.Errorf("the answer with status %d is not CloudStack's JSON: %w", status, err)
	}
	return answer, nil
}
