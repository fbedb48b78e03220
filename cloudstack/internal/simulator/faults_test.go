package simulator

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// overTCP serves the client's cloud on loopback, and returns a function that posts one request to it.
func overTCP(c *testClient) func(ctx context.Context, command string, params ...string) (int, string, error) {
	server := httptest.NewServer(c.server)
	c.t.Cleanup(server.Close)
	return func(ctx context.Context, command string, params ...string) (int, string, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost,
			server.URL+"/client/api?"+c.signed(command, params...).Encode(), nil)
		require.NoError(c.t, err)
		response, err := server.Client().Do(request)
		if err != nil {
			return 0, "", err
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		return response.StatusCode, string(body), err
	}
}

func TestFaultKinds(t *testing.T) {
	for kind, want := range map[FaultKind]struct {
		status        int
		body          string
		broken, acted bool
	}{
		Throttled:          {status: 429, body: `{"createserviceofferingresponse":{"uuidList":[],"errorcode":429,`},
		BadGateway:         {status: 502, body: "<html>"},
		BadGatewayAfter:    {status: 502, body: "<html>", acted: true},
		Unavailable:        {status: 503, body: "<html>"},
		ResetBefore:        {broken: true},
		ResetAfter:         {broken: true, acted: true},
		CutOff:             {status: 200, body: `{"createserviceofferingresponse"`, broken: true, acted: true},
		UnrelatedBody:      {status: 200, body: `{"status":"ok"}`},
		UnrelatedBodyAfter: {status: 200, body: `{"status":"ok"}`, acted: true},
		FailJob:            {status: 200, body: `"name":"x"`, acted: true},
	} {
		t.Run(kind.String(), func(t *testing.T) {
			c := newTestClient(t, Options{})
			c.server.Inject(Fault{Kind: kind, Command: "createServiceOffering"})
			status, body, err := overTCP(c)(t.Context(), "createServiceOffering", "name=x")
			assert.Equal(t, want.status, status)
			assert.Contains(t, body, want.body)
			assert.Equal(t, want.broken, err != nil, err)
			assert.Equal(t, want.acted, c.rows("listServiceOfferings", "name=x") != nil)
		})
	}
}

func TestStallActsAndWaitsForTheClientToLeave(t *testing.T) {
	c := newTestClient(t, Options{})
	c.server.Inject(Fault{Kind: Stall, Command: "createServiceOffering"})
	post := overTCP(c)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	done := make(chan error, 1)
	go func() {
		_, _, err := post(ctx, "createServiceOffering", "name=x")
		done <- err
	}()
	require.Eventually(t, func() bool { return c.rows("listServiceOfferings", "name=x") != nil }, time.Minute,
		time.Millisecond)
	leave()
	assert.ErrorIs(t, <-done, context.Canceled)
}

func TestAwayResetsConnectionsUntilItEnds(t *testing.T) {
	c := newTestClient(t, Options{})
	post := overTCP(c)
	c.server.Away(time.Hour)
	_, _, err := post(t.Context(), "createServiceOffering", "name=x")
	require.Error(t, err)

	c.server.Away(0)
	status, body, err := post(t.Context(), "listServiceOfferings", "name=x")
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, status)
	assert.JSONEq(t, `{"listserviceofferingsresponse":{}}`, body)
}

// hits sends listZones repeatedly, and marks with x the requests that were throttled.
func hits(c *testClient, requests int) (pattern string) {
	for range requests {
		status, _ := c.send("listZones")
		pattern += map[int]string{http.StatusOK: ".", engine.CodeThrottled: "x"}[status]
	}
	return pattern
}

func TestWhichRequestsAFaultHits(t *testing.T) {
	for want, fault := range map[string]Fault{
		"x....": {},
		"..xx.": {Command: "listZones", Skip: 2, Times: 2},
		".....": {Command: "listHosts"},
		".xxxx": {Skip: 1, Rate: 1},
		"xxx..": {Times: 3, Rate: 1},
	} {
		c := newTestClient(t, Options{})
		fault.Kind = Throttled
		c.server.Inject(fault)
		assert.Equal(t, want, hits(c, 5))
		c.server.ClearFaults()
		assert.Equal(t, "..", hits(c, 2))
	}
}

func TestARateIsRepeatableBySeed(t *testing.T) {
	draw := func(seed uint64) string {
		c := newTestClient(t, Options{})
		c.server.Inject(Fault{Kind: Throttled, Rate: 0.5, Seed: seed})
		return hits(c, 40)
	}
	pattern := draw(1)
	assert.Equal(t, pattern, draw(1))
	assert.NotEqual(t, pattern, draw(2))
}

func TestRequestLog(t *testing.T) {
	c := newTestClient(t, Options{})
	c.call("listZones")
	c.server.ResetRequests()
	c.server.Inject(Fault{Kind: Throttled})
	c.send("listHosts", "details=min")
	requests := c.server.Requests()
	require.Len(t, requests, 1)
	assert.Equal(t, "listHosts", requests[0].Command)
	assert.Equal(t, "min", requests[0].Params.Get("details"))
}
