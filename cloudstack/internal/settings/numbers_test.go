package settings

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNumbersOutOfRangeAreRefused(t *testing.T) {
	t.Setenv("CLOUDSTACK_API_URL", "http://127.0.0.1/client/api")
	t.Setenv("CLOUDSTACK_API_KEY", "key")
	t.Setenv("CLOUDSTACK_SECRET_KEY", "secret")
	d := schema.TestResourceDataRaw(t, Schema(), nil)
	const huge = "99999999999999999999"
	for name, values := range map[string]struct{ good, bad []string }{
		"request_timeout":         {[]string{"1", "31536000"}, []string{"0", "-1", "9999999999", huge}},
		"timeout":                 {[]string{"0", "31536000"}, []string{"-1", "9999999999", huge}},
		"max_retries":             {[]string{"0", "1000"}, []string{"-1", "9223372036854775807", huge}},
		"max_requests_per_second": {[]string{"0", "0.5"}, []string{"-1", "1e-300", "1e999", "Inf", "NaN"}},
	} {
		for _, value := range values.bad {
			t.Setenv(variableOf(name), value)
			_, problems := Configure(t.Context(), d)
			require.Len(t, problems, 1, name+value)
			assert.Regexp(t, variableOf(name)+".* must be .* from .* to ", problems[0].Summary)
		}
		for _, value := range values.good {
			t.Setenv(variableOf(name), value)
			_, problems := Configure(t.Context(), d)
			assert.Empty(t, problems, name+value)
		}
	}
}
