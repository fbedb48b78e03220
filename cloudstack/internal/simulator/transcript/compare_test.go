package transcript

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestComparisonFindsDifferences(t *testing.T) {
	const a, b = "00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"
	for name, pair := range map[string][2]Object{
		"missing field": {{"x": "1"}, {}},
		"added field":   {{}, {"x": "1"}},
		"type":          {{"x": "1"}, {"x": json.Number("1")}},
		"list length":   {{"x": []any{}}, {"x": []any{"1"}}},
		"list item":     {{"x": []any{"2"}}, {"x": []any{"1"}}},
		"rebound ID":    {{"x": a, "y": a}, {"x": a, "y": b}},
		"date shape":    {{"x": "2026-01-02T03:04:05+0000"}, {"x": "2026-01-02T03:04:05Z"}},
		"error text":    {{"errortext": "unable to find the zone"}, {"errortext": "name is too long"}},
	} {
		differences := func() []Difference {
			result := comparison{ids: Bindings{}}
			result.compareFields("", pair[0], pair[1])
			return result.differences
		}
		if found := differences(); assert.Len(t, found, 1, name) {
			found[0].allow()
			assert.Empty(t, differences(), "%s, once it is allowed", name)
		}
	}
}

// Connect opens no connection, so no address here is ever reached.
func TestConnectTakesOnlyLoopbackAddresses(t *testing.T) {
	for endpoint, accepted := range map[string]bool{
		"http://127.0.0.1:8080/client/api": true, "http://localhost:8080/client/api": true, "https://[::1]/": true,
		"http://cloud.invalid/client/api": false, "http://127.0.0.1.invalid/": false,
		"http://localhost@cloud.invalid/": false, "127.0.0.1:8080": false, "": false,
	} {
		_, err := Connect(endpoint, "key", "secret")
		assert.Equal(t, accepted, err == nil, "%s: %v", endpoint, err)
	}
}
