package api

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// MaxReplyBytes is the largest reply that is read. A full page of instances is about a tenth of it.
	MaxReplyBytes = 32 << 20

	apiPath              = "/client/api"
	maxRetryAfterSeconds = 60
)

// exchange makes one attempt at a request.
func (c *Client) exchange(ctx context.Context, r Request, key string) (Reply, error) {
	if err := c.limiter.Wait(ctx); err != nil {
		return Reply{}, fmt.Errorf("%s was not sent: %w", r.command, err)
	}
	if !r.read {
		// The reply to a write can hold the only record of a new object, so Ctrl-C does not cut it off.
		var cancel context.CancelFunc
		ctx, cancel = withGracePeriod(ctx)
		defer cancel()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.config.RequestTimeout,
		fmt.Errorf("no reply within %s. Raise request_timeout if the server is that slow", c.config.RequestTimeout))
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})

	signed := c.sign(r, time.Now())
	ctx = WithSecrets(ctx, c.config.APIKey, c.config.SecretKey, signed["signature"])
	response, body, err := c.roundTrip(ctx, signed) //nolint:bodyclose // roundTrip has read and closed it.
	if err != nil {
		problem, transient := c.describeFailure(err, connected.Load())
		return Reply{}, &TransportError{
			Command: r.command, Problem: Redact(ctx, problem), transient: transient,
			mayHaveRun: connected.Load() && !r.safeToRepeat(), timedOut: ctx.Err() != nil,
		}
	}

	reply, envelope := openEnvelope(r.command, body)
	if refusal := reply.serverError(); refusal != nil && response.StatusCode != http.StatusOK {
		refusal.Text = Redact(ctx, refusal.Text)
		refusal.unknownCommand = refusal.Code == http.StatusUnauthorized && envelope == "errorresponse"
		refusal.keySource, refusal.since = c.config.KeySource, r.since
		return Reply{}, refusal
	}
	if response.StatusCode == http.StatusOK && reply.answers(r, envelope, key) {
		return reply, nil
	}
	stray := c.strayReply(r, response, body)
	stray.Problem = Redact(ctx, stray.Problem)
	return Reply{}, stray
}

var errReplyTooLarge = fmt.Errorf("the reply is larger than the limit of %d MiB. Lower the server's default.page.size",
	MaxReplyBytes>>20)

func (c *Client) roundTrip(ctx context.Context, signed Params) (*http.Response, []byte, error) {
	method, target, form := http.MethodPost, *c.endpoint, encode(signed, url.QueryEscape)
	var content io.Reader = strings.NewReader(form)
	if c.config.GETOnly {
		// net/http silently resends a GET after a broken connection, unless it has a body that cannot be rewound.
		method, target.RawQuery, content = http.MethodGet, form, io.MultiReader()
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), content)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("User-Agent", "terraform-provider-cloudstack")
	if !c.config.GETOnly {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=UTF-8")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	if len(body) > MaxReplyBytes {
		return nil, nil, errReplyTooLarge
	}
	return response, body, err
}

// describeFailure explains a request that got no whole reply, and says whether another try may help.
func (c *Client) describeFailure(err error, connected bool) (problem string, transient bool) {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // The URL of a GET holds the key and the signature.
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, errReplyTooLarge):
		return err.Error(), false
	case untrusted:
		return fmt.Sprintf("the TLS certificate of %s is not trusted (%v). Set ca_file to the PEM file of its issuer, "+
			"or insecure = true to skip the check", c.endpoint.Host, err), false
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Sprintf("%s does not speak TLS. Check the scheme and the port in %s",
			c.endpoint.Host, c.config.URLSource), false
	case !connected:
		return fmt.Sprintf("cannot connect to %s (%v). Check %s", c.endpoint.Host, err, c.config.URLSource), true
	}
	return fmt.Sprintf("the request to %s broke off: %v", c.endpoint.Host, err), true
}

// strayReply explains a reply that is not CloudStack's. Its body is never quoted, since error pages echo the request.
func (c *Client) strayReply(r Request, response *http.Response, body []byte) *TransportError {
	status := response.StatusCode
	what, isPage := "a body that is not CloudStack's reply", bytes.HasPrefix(bytes.TrimSpace(body), []byte("<"))
	if isPage {
		what = "an HTML page"
	}
	refused := status >= http.StatusMultipleChoices && status < http.StatusInternalServerError
	e := &TransportError{
		Command:    r.command,
		Problem:    fmt.Sprintf("%s answered HTTP %d with %s. ", c.endpoint.Host, status, what),
		transient:  !refused || status == http.StatusTooManyRequests,
		mayHaveRun: !refused && !r.safeToRepeat(),

		unavailable: status == http.StatusServiceUnavailable,
		timedOut:    status == http.StatusGatewayTimeout,
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		e.retryAfter = time.Duration(min(max(seconds, 0), maxRetryAfterSeconds)) * time.Second
	}
	location, noLocation := response.Location()
	switch {
	case status == http.StatusTooManyRequests:
		e.Problem += throttledAdvice
	case status == http.StatusRequestURITooLong:
		e.Problem += "The request is too long for a GET. Unset http_get_only"
	case !strings.HasSuffix(c.endpoint.Path, apiPath) && (refused || isPage && status == http.StatusOK):
		e.Problem += fmt.Sprintf("%s does not end in %s. Try %s://%s%s",
			c.config.URLSource, apiPath, c.endpoint.Scheme, c.endpoint.Host, apiPath)
		e.transient = false
	case noLocation == nil:
		e.Problem += fmt.Sprintf("It redirects to %s://%s%s, and signed requests follow no redirect. "+
			"Set %s to the API's own address",
			location.Scheme, location.Host, location.Path, c.config.URLSource)
	default:
		e.Problem += fmt.Sprintf("A proxy or gateway is probably answering in place of the management server. "+
			"Check it, and %s", c.config.URLSource)
	}
	return e
}
