package configuration

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type setting = cloudstack.Configuration

var settings = api.ListerOf[setting](kinds.Configuration)

// encrypted reports whether the server gives the setting's value in encrypted form only.
func encrypted(s *setting) bool { return s.Category == "Secure" }

// soloReads of a scope go by name. After that, one listing of the scope serves the rest of the plan.
const soloReads = 5

type readCounts struct {
	mu      sync.Mutex
	byScope map[string]int
}

func (r *readCounts) add(objectID string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byScope == nil {
		r.byScope = map[string]int{}
	}
	r.byScope[objectID]++
	return r.byScope[objectID]
}

// find returns the setting of exactly that name. The server matches any part of a name.
func find(ctx context.Context, m *tf.Meta, k key) (*setting, error) {
	exact := func(s *setting) bool { return strings.EqualFold(s.Name, k.name) }
	if !m.Client.HasWritten() && tf.Shared[readCounts](m).add(k.objectID) > soloReads {
		all, _ := settings.ListOnce(ctx, m.Client, k.params()) // The request by name reports a failure.
		if at := slices.IndexFunc(all, exact); at >= 0 {
			return all[at], nil
		}
	}
	similar, err := settings.List(ctx, m.Client, k.params().With(api.Params{"name": k.name}))
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(similar, exact); at >= 0 {
		return similar[at], nil
	}
	return nil, explainMissing(ctx, m.Client, k)
}

func explainMissing(ctx context.Context, c *api.Client, k key) error {
	all, err := settings.ListOnce(ctx, c, nil)
	if err != nil {
		return err
	}
	var names []string
	for _, s := range lookup.Nearest(all, func(s *setting) int { return lookup.Distance(k.name, s.Name) }) {
		if strings.EqualFold(s.Name, k.name) && !k.global() {
			return fmt.Errorf("%s: %w value of the setting %q for a single %s. Remove %[1]s, or use another scope",
				k.scope.argument, lookup.ErrMissing, k.name, k.scope.kind.Noun)
		}
		names = append(names, strconv.Quote(s.Name))
	}
	return fmt.Errorf("name: %w setting named %q. The nearest are %s", lookup.ErrMissing, k.name,
		strings.Join(names, ", "))
}

func write(ctx context.Context, c *api.Client, k key, value string) error {
	params := k.params().With(api.Params{"name": k.name, "value": value})
	return c.Exec(ctx, api.Command("updateConfiguration", params).Repeatable())
}

// inherit removes the value of a single object, which then has that of the next wider scope.
func inherit(ctx context.Context, c *api.Client, k key) error {
	params := k.params()
	// With the parameter's usual name, the server would reset the global value.
	if k.scope.name == "imagestore" {
		params = api.Params{"imagestoreid": k.objectID}
	}
	return c.Exec(ctx, api.Command("resetConfiguration", params.With(api.Params{"name": k.name})).Repeatable())
}

// normalise returns a value as the server stores it.
func normalise(value string) string {
	if value = strings.TrimSpace(value); value == "null" {
		return ""
	}
	return value
}

// sameValue reports whether two texts are one value for a setting of this type. The type is "" in a state that the
// official provider wrote.
func sameValue(valueType, a, b string) bool {
	a, b = normalise(a), normalise(b)
	switch valueType {
	case "Boolean":
		return strings.EqualFold(a, b)
	case "Number":
		x, errA := strconv.ParseInt(a, 10, 64)
		y, errB := strconv.ParseInt(b, 10, 64)
		return a == b || errA == nil && errB == nil && x == y
	case "Decimal", "Range":
		// The server keeps most of these as 32-bit numbers.
		x, errA := strconv.ParseFloat(a, 32)
		y, errB := strconv.ParseFloat(b, 32)
		return a == b || errA == nil && errB == nil && x == y
	case "":
		return a == b || strings.Contains(a, ".") && sameValue("Decimal", a, b) ||
			(a == "true" || a == "false") && strings.EqualFold(a, b)
	}
	return a == b
}

// typeProblem says what a value must be if it does not fit the setting's type. It does not quote the value.
func typeProblem(valueType, value string) string {
	value = normalise(value)
	_, notWhole := strconv.ParseInt(value, 10, 64)
	number, notNumber := strconv.ParseFloat(value, 64)
	switch {
	case valueType == "Boolean" && !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false"):
		return "true or false"
	case valueType == "Number" && notWhole != nil:
		return "a whole number"
	case valueType == "Decimal" && (notNumber != nil || math.IsNaN(number) || math.IsInf(number, 0)):
		return "a number"
	case valueType == "Range" && (notNumber != nil || !(number >= 0 && number <= 1)):
		return "a number from 0 to 1"
	}
	return ""
}
