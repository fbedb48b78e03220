package api

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

const noSuchID = "00000000-0000-4000-8000-000000000001"

var offerings = ListerOf[cloudstack.ServiceOffering](Kind{
	Noun: "service offering", Command: "listServiceOfferings", Key: "serviceoffering",
})

func serve(t testing.TB, handler http.Handler, key, secret string, adjust ...func(*Config)) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	config := Config{
		URL: server.URL + apiPath, APIKey: key, SecretKey: secret, URLSource: "api_url", KeySource: "api_key",
		RequestTimeout: time.Minute, MaxRetries: 1, SharedReads: true,
	}
	for _, change := range adjust {
		change(&config)
	}
	client, err := New(config)
	require.NoError(t, err)
	return client
}

func simulated(t testing.TB, options simulator.Options, adjust ...func(*Config)) (*Client, *simulator.Server) {
	t.Helper()
	sim := simulator.New(options)
	key, secret := sim.AdminKeys()
	return serve(t, sim, key, secret, adjust...), sim
}

// answering returns a client of a server that gives one answer to everything, and the number of requests so far.
func answering(t *testing.T, status int, body string) (*Client, *atomic.Int32) {
	t.Helper()
	var requests atomic.Int32
	return serve(t, http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		// What follows a lost write is counted by other tests.
		if command := in.FormValue("command"); command == "listApis" {
			const description = `{"listapisresponse":{"count":1,"api":[{"name":%q}]}}`
			fmt.Fprintf(out, description, in.FormValue("name")) //nolint:gosec // A test server.
			return
		}
		requests.Add(1)
		out.WriteHeader(status)
		fmt.Fprint(out, body)
	}), "the-key", "the-secret"), &requests
}

func createOffering(t testing.TB, c *Client, name string) *cloudstack.ServiceOffering {
	t.Helper()
	p := SDK.ServiceOffering.NewCreateServiceOfferingParams(name, name)
	request := Build(SDK.ServiceOffering.CreateServiceOffering, p)
	created, err := Call[cloudstack.ServiceOffering](t.Context(), c, request, "serviceoffering")
	require.NoError(t, err)
	return created
}

func TestEveryCharacterSurvivesSigning(t *testing.T) {
	name := "é図😀\r\n"
	for char := ' '; char <= '~'; char++ {
		name += string(char)
	}
	for _, get := range []bool{false, true} {
		client, _ := simulated(t, simulator.Options{}, func(c *Config) { c.GETOnly = get })
		assert.Equal(t, name, createOffering(t, client, name).Name)
	}
}

func TestSignatureExpiresWithRoomForAFastClock(t *testing.T) {
	client, _ := answering(t, http.StatusOK, "")
	signed := client.sign(Command("listZones", nil), time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC))
	assert.Equal(t, "2026-01-02T03:14:05Z", signed["expires"])
}

func TestWhatIsRepeated(t *testing.T) {
	const busy = `{"errorresponse":{"errorcode":503,"errortext":"Can not accept new jobs"}}`
	for _, c := range []struct {
		status        int
		body          string
		reads, writes int32
		unknown       bool
	}{
		{429, "<html>", 2, 2, false},
		{503, busy, 2, 2, false},
		{502, "<html>", 2, 1, true},
		{503, "<html>", 2, 1, true},
		{500, `{"message":"oops"}`, 2, 1, true},
		{200, "", 2, 1, true},
		{200, `{"status":{}}`, 2, 1, true},
		{200, `{"listzonesresponse":{}}`, 2, 1, true},
		{403, `{"message":"Forbidden"}`, 1, 1, false},
		{530, `{"errorresponse":{"errorcode":530,"errortext":"no"}}`, 1, 1, false},
	} {
		t.Run(fmt.Sprint(c.status, c.body), func(t *testing.T) {
			t.Parallel()
			client, requests := answering(t, c.status, c.body)
			_, err := offerings.Get(t.Context(), client, noSuchID)
			require.ErrorContains(t, err, fmt.Sprint(c.status))
			assert.False(t, IsNotFound(err, noSuchID))
			assert.Equal(t, c.reads, requests.Swap(0))

			err = client.Exec(t.Context(), Command("deleteServiceOffering", nil))
			require.Error(t, err)
			assert.Equal(t, c.unknown, OutcomeUnknown(err))
			assert.Equal(t, c.writes, requests.Load())
		})
	}
}

func TestReadsAreRepeatedLongerAfterAWrite(t *testing.T) {
	client, sim := simulated(t, simulator.Options{}, func(c *Config) { c.MaxRetries, c.MaxRetriesAfterWrite = 0, 1 })
	list := func() error {
		sim.Inject(simulator.Fault{Kind: simulator.ResetBefore})
		_, err := offerings.List(t.Context(), client, nil)
		return err
	}
	require.Error(t, list())
	createOffering(t, client, "first")
	require.NoError(t, list())
}

func TestOversizedReplyIsRefusedOnce(t *testing.T) {
	client, requests := answering(t, http.StatusOK, strings.Repeat(" ", MaxReplyBytes+1))
	_, err := offerings.List(t.Context(), client, nil)
	require.ErrorContains(t, err, "larger than the limit of 32 MiB")
	assert.EqualValues(t, 1, requests.Load())
}

func TestRedirectIsNotFollowed(t *testing.T) {
	client := serve(t, http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		http.Redirect(out, in, "/login?"+in.URL.RawQuery, http.StatusFound) //nolint:gosec // The echo is the test.
	}), "the-key", "the-secret", func(c *Config) { c.GETOnly = true })
	_, err := offerings.List(t.Context(), client, nil)
	require.ErrorContains(t, err, "/login, and signed requests follow no redirect")
	assert.NotContains(t, err.Error(), "signature")
}

func TestEchoedSecretsAreRedacted(t *testing.T) {
	client := serve(t, http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		out.WriteHeader(CodeInvalid)
		echo := in.URL.RawQuery + " " + in.FormValue("psk")
		fmt.Fprintf(out, `{"errorresponse":{"errorcode":431,"errortext":%q}}`, echo) //nolint:gosec // That is the test.
	}), "the-key", "the-secret", func(c *Config) { c.GETOnly = true })
	ctx := WithSecrets(WithSecrets(t.Context(), "p@ss", "p@ss word\n"), "#cloud-config", "a")
	err := client.Exec(ctx, Command("createThing", Params{"psk": "p@ss word", "data": "I2Nsb3VkLWNvbmZpZw=="}))
	require.ErrorContains(t, err, "apiKey=[redacted]&command=createThing&")
	require.ErrorContains(t, err, "&data=[redacted]&")
	assert.ErrorContains(t, err, "psk=[redacted]&response=json&signature=[redacted]&signatureversion=3 [redacted]")
}

func TestRateLimitHoldsRequestsBack(t *testing.T) {
	client, sim := simulated(t, simulator.Options{},
		func(c *Config) { c.RequestsPerSecond = float64(rate.Every(time.Hour)) })
	createOffering(t, client, "first")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := offerings.List(ctx, client, nil)
	require.ErrorContains(t, err, "was not sent")
	assert.Len(t, sim.Requests(), 1)
}

func FuzzReply(f *testing.F) {
	for _, seed := range []string{
		`{"listzonesresponse":{"count":1,"zone":[{"id":"a"}]}}`, `{"errorresponse":{"errorcode":431}}`,
		`{"xresponse":{"jobstatus":2,"jobresult":"no"}}`,
		`{"listzonesresponse":null}`, `<html>`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		reply, envelope := openEnvelope("listZones", body)
		if reply.answers(Command("listZones", nil), envelope, "zone") {
			assert.Nil(t, reply.serverError())
			assert.True(t, reply.has("zone") || strings.EqualFold(envelope, "listzonesresponse"))
		}
		if zone, err := Decode[cloudstack.Zone](reply, "zone"); err == nil {
			assert.NotNil(t, zone)
		}
		if _, err := (&Job{}).outcome(t.Context(), reply); err == nil {
			assert.Equal(t, jobSucceeded, field[int](reply, "jobstatus"))
		}
	})
}

func TestARepeatableWriteIsSentAgainAfterALostReply(t *testing.T) {
	client, requests := answering(t, http.StatusBadGateway, "<html>")
	err := client.Exec(t.Context(), Command("manageGpuDevice", nil).Repeatable().With(Params{"ids": noSuchID}))
	require.ErrorContains(t, err, "502")
	assert.NotContains(t, err.Error(), "not repeated")
	assert.EqualValues(t, 2, requests.Load())
}
