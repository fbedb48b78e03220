package tf_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestURL(t *testing.T) {
	const malformed = "url must be a URL with a scheme and a host"
	for text, wanted := range map[string]string{
		"": "", "https://example.com/a%20b.qcow2?secret=1": "", "nfs://[2001:db8::1]/images": "",
		"example.com/secret": malformed, "https:///secret": malformed, "https://example.com/a secret": malformed,
		" https://example.com/secret": malformed, "https://example.com/secret\n": malformed,
		"https://example.com/secret" + strings.Repeat("x", 40): "url has 66 characters",
	} {
		found := tf.URL(64)(text, cty.GetAttrPath("url"))
		if wanted == "" {
			assert.Empty(t, found, text)
		} else if assert.Len(t, found, 1, text) {
			assert.Contains(t, found[0].Summary, wanted)
			assert.NotContains(t, found[0].Summary, "secret")
		}
	}
}
