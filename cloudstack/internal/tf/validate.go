package tf

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// MaxText is how many characters the server takes in a string parameter, unless it declares more.
const MaxText = 255

// Check makes a validator for an optional argument from a function that returns the problem, worded to follow the
// attribute's name, or "". The zero value always passes, because generated configuration writes it for "unset".
func Check[T Scalar](problem func(T) string) schema.SchemaValidateDiagFunc {
	return checkAlways(func(value T) string {
		var unset T
		if value == unset {
			return ""
		}
		return problem(value)
	})
}

// NonZero makes a validator refuse the zero value too. next may be nil.
func NonZero(next schema.SchemaValidateDiagFunc) schema.SchemaValidateDiagFunc {
	return func(value any, path cty.Path) diag.Diagnostics {
		if text, ok := value.(string); ok && strings.TrimSpace(text) == "" {
			return invalid(path, "must not be empty")
		}
		if value == 0 {
			return invalid(path, "must be at least 1, not 0")
		}
		if next == nil {
			return nil
		}
		return next(value, path)
	}
}

// Text accepts a string that the server stores whole: at most limit characters, and no control characters but line
// ends.
func Text(limit int) schema.SchemaValidateDiagFunc {
	return Check(func(text string) string { return TextProblem(text, limit) })
}

// TextProblem is the check behind [Text]. It does not quote the text, which may be a secret.
func TextProblem(text string, limit int) string {
	if length := len(utf16.Encode([]rune(text))); length > limit {
		return fmt.Sprintf("has %d characters, and CloudStack stores at most %d. Shorten it", length, limit)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\r' && r != '\n' || r == '\x7f' }) {
		return "holds a tab or another control character, which CloudStack refuses. Use spaces"
	}
	return ""
}

// UUID accepts an ID. remedy says where to get one, as in "Use the id of the cloudstack_zone data source".
func UUID(remedy string) schema.SchemaValidateDiagFunc {
	return Check(func(id string) string {
		clean := strings.ToLower(strings.TrimSpace(id))
		switch {
		case !api.IsUUID(clean):
			return fmt.Sprintf("must be a UUID, not %q. %s", id, remedy)
		case clean != id:
			return fmt.Sprintf("must be a UUID in lower case and without spaces: write %q", clean)
		}
		return ""
	})
}

// OneOf accepts the choices in any letter case. Pair it with [IgnoreCase], and send [Canonical].
func OneOf(choices ...string) schema.SchemaValidateDiagFunc {
	return Check(func(value string) string {
		if slices.Contains(choices, Canonical(value, choices...)) {
			return ""
		}
		return fmt.Sprintf("must be one of %s, not %q", strings.Join(choices, ", "), value)
	})
}

// Canonical returns the choice that equals value in any letter case, or else value.
func Canonical(value string, choices ...string) string {
	for _, choice := range choices {
		if strings.EqualFold(choice, value) {
			return choice
		}
	}
	return value
}

// Between accepts a number from low to high.
func Between(low, high int) schema.SchemaValidateDiagFunc {
	return Check(func(number int) string {
		switch {
		case number < low:
			return fmt.Sprintf("must be at least %d, not %d", low, number)
		case number > high:
			return fmt.Sprintf("must be at most %d, not %d", high, number)
		}
		return ""
	})
}

// AtLeast accepts a number from low up to the largest that the server's integer parameters hold.
func AtLeast(low int) schema.SchemaValidateDiagFunc { return Between(low, math.MaxInt32) }

// EachEntry makes a validator for a map of strings from a function that returns an entry's problem, or "".
func EachEntry(problem func(key, value string) string) schema.SchemaValidateDiagFunc {
	return func(value any, path cty.Path) (found diag.Diagnostics) {
		entries, _ := value.(map[string]any)
		for key, entry := range entries {
			if text, ok := entry.(string); ok {
				if what := problem(key, text); what != "" {
					found = append(found, invalid(path, fmt.Sprintf("entry %q %s", key, what))...)
				}
			}
		}
		return found
	}
}

func checkAlways[T Scalar](problem func(T) string) schema.SchemaValidateDiagFunc {
	return func(value any, path cty.Path) diag.Diagnostics {
		typed, _ := value.(T)
		if what := problem(typed); what != "" {
			return invalid(path, what)
		}
		return nil
	}
}

func invalid(path cty.Path, problem string) diag.Diagnostics {
	var names []string
	for _, step := range path {
		if attribute, ok := step.(cty.GetAttrStep); ok {
			names = append(names, attribute.Name)
		}
	}
	return diag.Diagnostics{
		{Severity: diag.Error, Summary: strings.Join(names, ".") + " " + problem, AttributePath: path},
	}
}
