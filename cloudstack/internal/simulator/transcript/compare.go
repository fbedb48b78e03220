package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const minTextSimilarity = 0.6

var (
	dateStart = regexp.MustCompile(`^\d{4}-\d\d-\d\dT`)
	anyDigit  = regexp.MustCompile(`\d`)
)

// A comparison holds one answer against a transcript's, and binds the placeholders that it meets.
type comparison struct {
	ids         Bindings
	differences []Difference
}

func (c *comparison) differ(path string, allow func(), format string, values ...any) {
	for i, value := range values {
		values[i], _ = json.Marshal(value) // It was decoded from JSON.
	}
	c.differences = append(c.differences, Difference{Path: path, Problem: fmt.Sprintf(format, values...), allow: allow})
}

func (c *comparison) compare(path string, want, got any, allow func()) {
	wantObject, wantsObject := want.(Object)
	gotObject, isObject := got.(Object)
	wantList, wantsList := want.([]any)
	gotList, isList := got.([]any)
	switch {
	case want == anyValue:
	case wantsObject && isObject:
		c.compareFields(path, wantObject, gotObject)
	case wantsList && isList && len(wantList) == len(gotList):
		for i := range wantList {
			c.compare(fmt.Sprintf("%s[%d]", path, i), wantList[i], gotList[i], func() { wantList[i] = anyValue })
		}
	case wantsObject || wantsList || !c.same(path, want, got):
		c.differ(path, allow, "is %.300s, not %.300s", got, want)
	}
}

func (c *comparison) compareFields(path string, want, got Object) {
	both := maps.Clone(got)
	maps.Copy(both, want)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		wanted, recorded := want[key]
		value, sent := got[key]
		switch allow := func() { want[key] = anyValue }; {
		case !recorded:
			c.differ(path+"."+key, allow, "is not in the transcript: %.300s", value)
		case sent:
			c.compare(path+"."+key, wanted, value, allow)
		case wanted != anyValue:
			c.differ(path+"."+key, allow, "is absent, not %.300s", wanted)
		}
	}
}

// same compares two scalars.
func (c *comparison) same(path string, wantValue, gotValue any) bool {
	want, wantsText := wantValue.(string)
	got, isText := gotValue.(string)
	switch {
	case !wantsText || !isText:
		return wantValue == gotValue
	case strings.HasSuffix(path, ".errortext"):
		a, b := []rune(UUID.ReplaceAllString(want, "")), []rune(UUID.ReplaceAllString(got, ""))
		return float64(2*commonRunes(a, b)) >= minTextSimilarity*float64(len(a)+len(b))
	case dateStart.MatchString(want):
		return anyDigit.ReplaceAllString(want, "0") == anyDigit.ReplaceAllString(got, "0")
	case UUID.ReplaceAllString(want, "#") != UUID.ReplaceAllString(got, "#"):
		return false
	}
	live := UUID.FindAllString(got, -1)
	for i, placeholder := range UUID.FindAllString(want, -1) {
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
