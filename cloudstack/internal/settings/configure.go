package settings

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	defaultRequestTimeout = 60 // seconds
	// A wrong URL is reported after 8 s, and an apply outlasts a server that is away for 40 s.
	defaultMaxRetries           = 5
	defaultMaxRetriesAfterWrite = 10

	maxSeconds = 365 * 24 * 60 * 60
	maxRetries = 1000
	// A rate of requests is 0, for no limit, or within these bounds.
	minRate, maxRate = 0.001, 1e6
)

// Configure returns the provider's [tf.Meta]. It sends no request.
func Configure(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
	in := &input{d: d, written: tf.ConfigOf(d)}
	meta := &tf.Meta{
		Project: in.text("project"),
		Timeout: in.seconds("timeout", 0, 0),
		Tags: tf.TagPolicy{
			Defaults:        in.written.StringMap("default_tags.0.tags"),
			IgnoredKeys:     in.written.Strings("ignore_tags.0.keys"),
			IgnoredPrefixes: in.written.Strings("ignore_tags.0.key_prefixes"),
			Unknown:         !in.written.Known("default_tags") || !in.written.Known("ignore_tags"),
		},
	}
	in.err = errors.Join(in.err, meta.Tags.Check())
	// Keys that another resource is about to make must not fall back to the environment's.
	connection := []string{"api_url", "api_key", "secret_key", "config", "profile", "ca_file", "insecure", "project"}
	if slices.ContainsFunc(connection, func(name string) bool { return !in.written.Known(name) }) {
		meta.Client = api.Deferred()
		return meta, diag.FromErr(in.err)
	}
	config := in.clientConfig()
	if in.err == nil {
		meta.Client, in.err = api.New(config)
	}
	return meta, diag.FromErr(in.err)
}

// input reads each argument from the provider block, or else from its environment variable, and collects errors.
type input struct {
	d       *schema.ResourceData
	written tf.Config
	err     error
}

func (in *input) fail(err error) { in.err = errors.Join(in.err, err) }

func (in *input) clientConfig() api.Config {
	config := in.credentials()
	config.GETOnly = in.flag("http_get_only", false)
	config.SharedReads = in.flag("shared_reads", true)
	config.MaxRetries = in.whole("max_retries", defaultMaxRetries, 0, maxRetries)
	if !in.isSet("max_retries") {
		config.MaxRetriesAfterWrite = defaultMaxRetriesAfterWrite
	}
	config.RequestsPerSecond = in.rate("max_requests_per_second")
	config.RequestTimeout = in.seconds("request_timeout", defaultRequestTimeout, 1)
	if path := in.text("ca_file"); path != "" {
		roots, err := loadRoots(path)
		in.fail(err)
		config.RootCAs, config.Insecure = roots, false // ca_file outranks a profile's verifycert.
	}
	config.Insecure = in.flag("insecure", config.Insecure)
	return config
}

func (in *input) credentials() api.Config {
	if path, profile := in.written.String("config"), in.written.String("profile"); path != "" || profile != "" {
		config, err := readCloudMonkey(strings.TrimSpace(path), strings.TrimSpace(profile))
		in.fail(err)
		return config
	}
	var missing []string
	for _, name := range []string{"api_url", "api_key", "secret_key"} {
		if in.text(name) == "" {
			missing = append(missing, fmt.Sprintf("%s (or %s)", name, variableOf(name)))
		}
	}
	if len(missing) > 0 {
		in.fail(fmt.Errorf("missing credentials: set %s, or read a CloudMonkey file with config and profile",
			strings.Join(missing, " and ")))
	}
	return api.Config{
		URL: in.text("api_url"), APIKey: in.text("api_key"), SecretKey: in.text("secret_key"),
		URLSource: "api_url", KeySource: "api_key and secret_key",
	}
}

func variableOf(name string) string { return "CLOUDSTACK_" + strings.ToUpper(name) }

func environment(name string) string { return strings.TrimSpace(os.Getenv(variableOf(name))) }

func (in *input) isSet(name string) bool { return in.written.Has(name) || environment(name) != "" }

func (in *input) text(name string) string {
	return strings.TrimSpace(setting(in, name, "", "text", func(text string) (string, error) { return text, nil }))
}

func (in *input) flag(name string, fallback bool) bool {
	parse := func(text string) (bool, error) { return strconv.ParseBool(strings.ToLower(text)) }
	return setting(in, name, fallback, "true or false", parse)
}

func (in *input) whole(name string, fallback, least, most int) int {
	expected := fmt.Sprintf("a whole number from %d to %d", least, most)
	value := setting(in, name, fallback, expected, strconv.Atoi)
	if value < least || value > most {
		in.fail(fmt.Errorf("%s (or %s) must be %s, not %d", name, variableOf(name), expected, value))
		return fallback
	}
	return value
}

func (in *input) seconds(name string, fallback, least int) time.Duration {
	return time.Duration(in.whole(name, fallback, least, maxSeconds)) * time.Second
}

func (in *input) rate(name string) float64 {
	expected := fmt.Sprintf("0, or a number from %g to %.0f", minRate, maxRate)
	value := setting(in, name, 0, expected, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
	if value == 0 || value >= minRate && value <= maxRate {
		return value
	}
	in.fail(fmt.Errorf("%s (or %s) must be %s, not %v", name, variableOf(name), expected, value))
	return 0
}

func setting[T tf.Scalar](in *input, name string, fallback T, expected string, parse func(string) (T, error)) T {
	if in.written.Has(name) && in.written.Known(name) {
		return tf.Get[T](in.d, name)
	}
	text := environment(name)
	if text == "" {
		return fallback
	}
	value, err := parse(text)
	if err != nil {
		in.fail(fmt.Errorf("%s, which sets %s, must be %s, not %q", variableOf(name), name, expected, text))
		return fallback
	}
	return value
}

func loadRoots(path string) (*x509.CertPool, error) {
	pem, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("ca_file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("ca_file: loading the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("ca_file: %s holds no PEM certificate. "+
			"It needs a block that starts with -----BEGIN CERTIFICATE-----", path)
	}
	return roots, nil
}
