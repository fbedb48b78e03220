// Package api is the only package that speaks to CloudStack. cloudstack-go supplies typed parameters and reply
// structs; this package does the rest: signing, errors, retries, paging, jobs and shared reads.
package api

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/time/rate"
)

// Config says where a cloud is and how to talk to it.
type Config struct {
	URL, APIKey, SecretKey string
	// URLSource and KeySource name the settings that gave the URL and the keys, for error messages.
	URLSource, KeySource string

	RootCAs  *x509.CertPool // nil means the system's
	Insecure bool
	GETOnly  bool

	RequestTimeout time.Duration
	MaxRetries     int
	// MaxRetriesAfterWrite takes over once the server has accepted a write, if it is the larger. From then on a read
	// that gives up can taint a sound object.
	MaxRetriesAfterWrite int
	RequestsPerSecond    float64 // 0 means no limit
	SharedReads          bool
}

// Client talks to one cloud as one user. It is safe for concurrent use.
type Client struct {
	config   Config
	endpoint *url.URL // nil while the provider's configuration is unknown
	http     *http.Client
	limiter  *rate.Limiter
	shared   sharedReads
	memo     memo
	locks    locks
	written  atomic.Bool // the server has accepted a write
}

// ErrNotConfigured is what a [Deferred] client answers.
var ErrNotConfigured = errors.New("the provider's configuration depends on values that are not known until apply, " +
	"so CloudStack cannot be asked yet. Apply the resources that it depends on first, with -target")

// Deferred returns a client for a provider whose configuration is not known yet. It sends nothing.
func Deferred() *Client { return &Client{} }

// Configured reports whether the client can send requests. Plan-time checks are skipped until it can.
func (c *Client) Configured() bool { return c.endpoint != nil }

// New returns a client. It sends nothing until it is used.
func New(config Config) (*Client, error) {
	endpoint, err := url.Parse(config.URL)
	if err != nil || endpoint.Host == "" || (endpoint.Scheme != "http" && endpoint.Scheme != "https") ||
		endpoint.RawQuery != "" {
		// The value is left out: a URL copied from a log can hold a key.
		return nil, errors.New(config.URLSource + " must be an http or https URL without a query, " +
			"such as https://cloud.example.com/client/api")
	}
	if strings.HasSuffix(strings.TrimRight(endpoint.Path, "/"), apiPath) {
		endpoint.Path = strings.TrimRight(endpoint.Path, "/")
	}
	limit := rate.Inf
	if config.RequestsPerSecond > 0 {
		limit = rate.Limit(config.RequestsPerSecond)
	}
	return &Client{
		config:   config,
		endpoint: endpoint,
		limiter:  rate.NewLimiter(limit, 1),
		http: &http.Client{
			// Following a redirect would hand a signed request to another address.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: &http.Transport{
				Proxy: http.ProxyFromEnvironment,
				TLSClientConfig: &tls.Config{
					RootCAs:            config.RootCAs,
					InsecureSkipVerify: config.Insecure, //nolint:gosec // Only when the user asks for it.
				},
				MaxIdleConnsPerHost: 32,
				// Below the server's 30 s, so that a write is not sent on a connection that is being closed.
				IdleConnTimeout: 15 * time.Second,
			},
		},
	}, nil
}

// Query sends a command that changes nothing and is not a list, and returns the object that its reply holds under key.
func Query[T any](ctx context.Context, c *Client, r Request, key string) (*T, error) {
	reply, err := c.send(ctx, r.asRead(), key)
	if err != nil {
		return nil, err
	}
	if !reply.has(key) {
		return nil, &TransportError{Command: r.command, Problem: reply.lacks(key).Problem}
	}
	return Decode[T](reply, key)
}

func retryPauses() backoff.BackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: 250 * time.Millisecond, MaxInterval: 10 * time.Second,
		Multiplier: 2, RandomizationFactor: 0.25,
	}
}

// send makes a request and repeats it for as long as that is safe and may help. key names the field that the reply
// is expected to hold, if any.
func (c *Client) send(ctx context.Context, r Request, key string) (Reply, error) {
	if r.err != nil {
		return Reply{}, r.err
	}
	if !c.Configured() {
		return Reply{}, ErrNotConfigured
	}
	if !r.read {
		c.shared.stop()
		defer c.memo.forget(ctx, r)
	}
	var failure error
	attempts := 0
	reply, err := backoff.Retry(ctx, func() (Reply, error) {
		attempts++
		started := time.Now()
		var reply Reply
		reply, failure = c.exchange(ctx, r, key)
		// Values are never logged: any of them may be a secret.
		tflog.Debug(ctx, "CloudStack request", map[string]any{
			"command": r.command, "parameters": r.names(),
			"duration_ms": time.Since(started).Milliseconds(), "error": failure,
		})
		switch {
		case failure == nil:
			return reply, nil
		case !isTransient(failure) || OutcomeUnknown(failure) || attempts > c.retries():
			return reply, backoff.Permanent(failure)
		case retryAfter(failure) > 0:
			return reply, &backoff.RetryAfterError{Duration: retryAfter(failure)}
		}
		return reply, failure
	}, backoff.WithBackOff(retryPauses()), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return Reply{}, failure
	}
	if !r.read {
		c.written.Store(true)
	}
	return reply, nil
}

// noteWrite records a write whose reply was lost but which is now known to have run.
func (c *Client) noteWrite(ctx context.Context, r Request) {
	c.written.Store(true)
	c.memo.forget(ctx, r)
}

func (c *Client) retries() int {
	if c.written.Load() {
		return max(c.config.MaxRetries, c.config.MaxRetriesAfterWrite)
	}
	return c.config.MaxRetries
}
