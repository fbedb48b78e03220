package tf

import (
	"net/url"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// URL accepts a URL with a scheme and a host, of at most limit characters. Its messages do not quote the URL, which
// may hold a password or a signature.
func URL(limit int) schema.SchemaValidateDiagFunc {
	return Check(func(text string) string {
		if address, err := url.Parse(text); err != nil || address.Scheme == "" || address.Host == "" ||
			strings.Contains(text, " ") {
			return "must be a URL with a scheme and a host, such as https://example.com/path, with %20 for a space"
		}
		return TextProblem(text, limit)
	})
}
