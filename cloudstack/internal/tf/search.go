package tf

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

// search is one read of a [Source]. The server only narrows the list: every condition is tested here, so the result
// does not depend on what the server can filter.
type search[T any] struct {
	source     Source[T]
	fields     fields
	d          *schema.ResourceData
	client     *api.Client
	scope      api.Params
	conditions []condition
}

type candidate[T any] struct {
	row   *T
	flat  Values
	order string
	exact int // how many conditions it meets exactly
}

// one returns the single best match. It first asks for exact matches alone, since one of those would win anyway.
func (s *search[T]) one(ctx context.Context, mostRecent bool) (candidate[T], error) {
	hopeful, certain := s.narrowing(true), s.narrowing(false)
	rows, err := s.list(ctx, hopeful)
	found := best(s.matching(rows))
	if err == nil && len(hopeful) > len(certain) && (len(found) == 0 || found[0].exact < s.literals()) {
		rows, err = s.list(ctx, certain)
		found = best(s.matching(rows))
	}
	if err == nil && len(found) == 0 && len(certain) > 0 {
		rows, err = s.list(ctx, nil)
	}
	switch {
	case err != nil:
		return candidate[T]{}, err
	case len(found) == 0:
		return candidate[T]{}, s.noMatch(rows)
	case len(found) > 1 && !mostRecent:
		return candidate[T]{}, fmt.Errorf("found %d matches for a %s%s: %s. Narrow the search, or set most_recent = true",
			len(found), s.source.Kind.Noun, s.describe(), Enumerate(s.labels(found)))
	}
	// Lists without dates, such as those of GPUs, come in order of creation.
	born := func(c candidate[T]) string { return cmp.Or(s.text(c, "created"), s.text(c, "allocated")) }
	slices.SortStableFunc(found, func(a, b candidate[T]) int { return strings.Compare(born(a), born(b)) })
	return found[len(found)-1], nil
}

// narrowing returns the conditions that the server can apply. With hopeful set, that includes unanchored literals.
func (s *search[T]) narrowing(hopeful bool) api.Params {
	params := api.Params{}
	for _, c := range s.conditions {
		param := s.parameter(c.name)
		// "deviceid" and "vendorid" hold PCI codes. Every other "...id" parameter misreads what is not a UUID.
		takesID := strings.HasSuffix(param, "id") && param != "deviceid" && param != "vendorid"
		sendable := param != "" && c.literal != "" && TextProblem(c.literal, MaxText) == "" && (!takesID || api.IsUUID(c.literal))
		if sendable && (hopeful || c.exactOnly || takesID) {
			params[param] = c.literal
		}
	}
	return params
}

// parameter returns the list parameter for a field, or "".
func (s *search[T]) parameter(name string) string {
	if name = normalName(name); name == "id" {
		return name
	}
	for key, param := range s.source.Keys {
		if normalName(key) == name || param == name && s.fields.attributes[name] == "" {
			return param
		}
	}
	return ""
}

func (s *search[T]) list(ctx context.Context, narrowing api.Params) ([]candidate[T], error) {
	rows, err := s.source.Kind.List(ctx, s.client, narrowing.With(s.scope))
	for _, value := range narrowing {
		if api.IsUUID(value) && s.source.Kind.SaysGone(err, value) {
			return nil, nil
		}
	}
	if s.source.IfForbidden != "" && api.Refused(err, api.CodeForbidden) {
		return nil, fmt.Errorf("%w. %s", err, s.source.IfForbidden)
	}
	candidates, seen := make([]candidate[T], 0, len(rows)), map[string]bool{}
	for _, row := range rows {
		if s.source.Keep != nil && !s.source.Keep(s.d, row) {
			continue
		}
		c := candidate[T]{row: row, flat: s.source.Flatten(row)}
		if c.order = s.text(c, "name") + "\x00" + s.text(c, "id"); !seen[c.order] {
			seen[c.order] = true
			candidates = append(candidates, c)
		}
	}
	return candidates, err
}

func (s *search[T]) matching(rows []candidate[T]) (found []candidate[T]) {
	for _, row := range rows {
		met := 0
		for _, c := range s.conditions {
			matches, exact := c.test(s.values(row, c.name))
			if matches {
				met++
			}
			if exact {
				row.exact++
			}
		}
		if met == len(s.conditions) {
			found = append(found, row)
		}
	}
	return found
}

// best keeps the matches that meet the most conditions exactly.
func best[T any](found []candidate[T]) []candidate[T] {
	most := 0
	for _, c := range found {
		most = max(most, c.exact)
	}
	return slices.DeleteFunc(found, func(c candidate[T]) bool { return c.exact < most })
}

func (s *search[T]) literals() (count int) {
	for _, c := range s.conditions {
		if c.literal != "" {
			count++
		}
	}
	return count
}

func (s *search[T]) values(c candidate[T], name string) []string {
	return s.fields.valuesOf(name, reflect.ValueOf(c.row).Elem(), c.flat)
}

func (s *search[T]) text(c candidate[T], name string) string {
	return strings.Join(s.values(c, name), ",")
}

func (s *search[T]) describe() string {
	var parts []string
	for _, c := range s.conditions {
		parts = append(parts, c.String())
	}
	for name := range s.source.Options {
		if ConfigOf(s.d).Given(name) {
			parts = append(parts, fmt.Sprintf("%s = %v", name, s.d.Get(name)))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	slices.Sort(parts)
	return " with " + strings.Join(parts, " and ")
}

// labels name candidates, with the parent that tells namesakes apart where they have one.
func (s *search[T]) labels(found []candidate[T]) []string {
	labels := make([]string, len(found))
	for i, c := range found {
		where := ""
		for _, parent := range []string{"zonename", "domain", "gpucardname"} {
			if name := s.text(c, parent); name != "" {
				where = " of " + name
			}
		}
		labels[i] = fmt.Sprintf("%q%s (%s)", cmp.Or(s.text(c, "name"), s.text(c, "ipaddress")), where, s.text(c, "id"))
	}
	return labels
}

// noMatch names the search and the rows that come closest to it.
func (s *search[T]) noMatch(rows []candidate[T]) error {
	if len(rows) == 0 {
		return fmt.Errorf("found no %s%s. The caller sees none at all in that scope", s.source.Kind.Noun, s.describe())
	}
	nearest := lookup.Nearest(rows, func(row candidate[T]) (distance int) {
		for _, c := range s.conditions {
			if matches, _ := c.test(s.values(row, c.name)); !matches {
				distance += 1 + lookup.Distance(c.value, s.text(row, c.name))
			}
		}
		return distance
	})
	return fmt.Errorf("found no %s%s. The nearest are %s", s.source.Kind.Noun, s.describe(), Enumerate(s.labels(nearest)))
}
