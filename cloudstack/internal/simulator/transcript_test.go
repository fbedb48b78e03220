package simulator

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A transcript is a conversation recorded from a real server, one JSON object a line: note, command, params, status,
// reply, and job for an asynchronous command. Its UUIDs are placeholders, each bound to the live one where a reply first
// shows it. "*" stands for any value or none. Dates need only the same shape, and error texts need only be similar.
// A step with "poll" is repeated, a second apart, until it matches. No field may be missing, and none may be added.

const (
	maxPolls          = 30
	minTextSimilarity = 0.6
)

var (
	anyUUID   = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	dateStart = regexp.MustCompile(`^\d{4}-\d\d-\d\dT`)
	anyDigit  = regexp.MustCompile(`\d`)
)

func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/transcripts/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".jsonl"), func(t *testing.T) { replay(t, path) })
	}
}

func replay(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	client, ids := newTestClient(t, Options{}), map[string]string{}
	for i, line := range slices.Collect(bytes.Lines(text)) {
		step := decodeObject(t, line)
		command, note, poll := step["command"].(string), step["note"], step["poll"] == true
		var params []string
		for name, value := range step["params"].(object) {
			params = append(params, name+"="+anyUUID.ReplaceAllStringFunc(value.(string), func(id string) string { return cmp.Or(ids[id], id) }))
		}
		maps.DeleteFunc(step, func(key string, _ any) bool { return key != "status" && key != "reply" && key != "job" })

		var result comparison
		for range maxPolls {
			result = comparison{ids: maps.Clone(ids)}
			result.compare("", step, client.exchange(command, params...))
			if !poll || len(result.faults) == 0 {
				break
			}
			client.wait(time.Second)
		}
		ids = result.ids
		if len(result.faults) > 0 {
			t.Errorf("line %d, %s (%s):\n%s", i+1, command, note, strings.Join(result.faults, "\n"))
		}
	}
}

type comparison struct {
	ids    map[string]string
	faults []string
}

func (c *comparison) compare(path string, want, got any) {
	wantObject, wantsObject := want.(object)
	gotObject, isObject := got.(object)
	wantList, wantsList := want.([]any)
	gotList, isList := got.([]any)
	switch {
	case want == "*":
	case wantsObject && isObject:
		c.compareFields(path, wantObject, gotObject)
	case wantsList && isList && len(wantList) == len(gotList):
		for i := range wantList {
			c.compare(fmt.Sprintf("%s[%d]", path, i), wantList[i], gotList[i])
		}
	case wantsObject || wantsList || !c.same(path, want, got):
		c.faults = append(c.faults, fmt.Sprintf("%s is %.300s, not %.300s", path, encode(flat(got)), encode(flat(want))))
	}
}

func (c *comparison) compareFields(path string, want, got object) {
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, ok := want[key]; !ok {
			c.faults = append(c.faults, fmt.Sprintf("%s.%s is not sent by the real server: %.300s", path, key, encode(flat(got[key]))))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if value, ok := got[key]; ok {
			c.compare(path+"."+key, want[key], value)
		} else if want[key] != "*" {
			c.faults = append(c.faults, fmt.Sprintf("%s.%s is absent, not %.300s", path, key, encode(flat(want[key]))))
		}
	}
}

// same compares two scalars. Numbers are compared as written, so that 0 is not 0.0.
func (c *comparison) same(path string, wantValue, gotValue any) bool {
	want, wantsText := wantValue.(string)
	got, isText := gotValue.(string)
	switch {
	case !wantsText || !isText:
		return wantValue == gotValue
	case strings.HasSuffix(path, ".errortext"):
		a, b := []rune(anyUUID.ReplaceAllString(want, "")), []rune(anyUUID.ReplaceAllString(got, ""))
		return float64(2*commonRunes(a, b)) >= minTextSimilarity*float64(len(a)+len(b))
	case dateStart.MatchString(want):
		return anyDigit.ReplaceAllString(want, "0") == anyDigit.ReplaceAllString(got, "0")
	case anyUUID.ReplaceAllString(want, "#") != anyUUID.ReplaceAllString(got, "#"):
		return false
	}
	live := anyUUID.FindAllString(got, -1)
	for i, placeholder := range anyUUID.FindAllString(want, -1) {
		if c.ids[placeholder] = cmp.Or(c.ids[placeholder], live[i]); c.ids[placeholder] != live[i] {
			return false
		}
	}
	return true
}

// commonRunes is the Ratcliff-Obershelp measure: the longest common run, plus the same to its left and to its right.
func commonRunes(a, b []rune) int {
	var endA, endB, longest int
	previous, current := make([]int, len(b)+1), make([]int, len(b)+1)
	for i := range a {
		for j := range b {
			current[j+1] = 0
			if a[i] == b[j] {
				current[j+1] = previous[j] + 1
			}
			if current[j+1] > longest {
				endA, endB, longest = i+1, j+1, current[j+1]
			}
		}
		previous, current = current, previous
	}
	if longest == 0 {
		return 0
	}
	return longest + commonRunes(a[:endA-longest], b[:endB-longest]) + commonRunes(a[endA:], b[endB:])
}

func TestComparisonFindsDifferences(t *testing.T) {
	const a, b = "00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"
	for name, pair := range map[string][2]object{
		"missing field": {{"x": "1"}, {}},
		"added field":   {{}, {"x": "1"}},
		"type":          {{"x": "1"}, {"x": json.Number("1")}},
		"list length":   {{"x": []any{}}, {"x": []any{"1"}}},
		"rebound ID":    {{"x": a, "y": a}, {"x": a, "y": b}},
		"date shape":    {{"x": "2026-01-02T03:04:05+0000"}, {"x": "2026-01-02T03:04:05Z"}},
		"error text":    {{"errortext": "unable to find the zone"}, {"errortext": "name is too long"}},
	} {
		result := comparison{ids: map[string]string{}}
		result.compare("", pair[0], pair[1])
		assert.Len(t, result.faults, 1, name)
	}
}
