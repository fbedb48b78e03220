package datasource

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// search is one read of a [Source]. The server only narrows the list: every condition is tested here, so the result
// does not depend on what the server can filter.
type search[T any] struct {
	source     *Source[T]
	fields     fields
	d          *schema.ResourceData
	client     *api.Client
	conditions []condition
	// scope comes from the options. owners are the places to search, and owner is the one that is being searched.
	scope, owner api.Params
	owners       []api.Params
	// sawAll is set once the list has been read without narrowing, after which no request can add anything.
	sawAll bool
	// reused is set once the search has used an answer that another look-up fetched.
	reused *bool
}

type candidate[T any] struct {
	row      *T
	flat     tf.Values
	id, name string
	exact    int // how many conditions it meets exactly
}

// one returns the single best match. The look-ups of a plan share their lists, but none fails on a shared one.
func (s *search[T]) one(ctx context.Context, mostRecent bool) (candidate[T], error) {
	found, err := s.choose(api.Refreshing(ctx), mostRecent)
	if err != nil && *s.reused {
		return s.choose(ctx, mostRecent)
	}
	return found, err
}

func (s *search[T]) choose(ctx context.Context, mostRecent bool) (candidate[T], error) {
	var found, rows []candidate[T]
	var err error
	for i := 0; i < len(s.owners) && err == nil && len(found) == 0; i++ {
		s = s.in(s.owners[i])
		found, rows, err = s.bestInScope(ctx)
	}
	// The whole list gives suggestions, and matches that the server's own filter misses.
	if err == nil && !s.sawAll && len(found) == 0 {
		rows, err = s.list(ctx, nil)
		found = s.best(rows)
	}
	if err == nil {
		found, err = s.preferOwn(ctx, found)
	}
	switch {
	case err != nil:
		return candidate[T]{}, err
	case len(found) == 0:
		return candidate[T]{}, s.noMatch(ctx, rows)
	case len(found) > 1 && !mostRecent:
		return candidate[T]{}, s.tooMany(found)
	}
	// Lists without dates come in order of creation.
	slices.SortStableFunc(found, func(a, b candidate[T]) int { return s.created(a).Compare(s.created(b)) })
	return found[len(found)-1], nil
}

// bestInScope returns the best matches, and the rows that it saw last. It first asks for exact matches alone, since one
// of those would win anyway.
func (s *search[T]) bestInScope(ctx context.Context) (found, rows []candidate[T], err error) {
	hopeful, certain := s.narrowing(true), s.narrowing(false)
	rows, err = s.list(ctx, hopeful)
	found = s.best(rows)
	if err == nil && !s.sawAll && !maps.Equal(hopeful, certain) && (len(found) == 0 || found[0].exact < s.literals()) {
		rows, err = s.list(ctx, certain)
		found = s.best(rows)
	}
	return found, rows, err
}

// all returns every match, by name and then ID.
func (s *search[T]) all(ctx context.Context) ([]candidate[T], error) {
	s = s.in(s.owners[0])
	rows, err := s.list(ctx, s.narrowing(false))
	found := distinct(s.matching(rows))
	if len(found) == 0 {
		s.explainEmptyList(ctx, rows)
	}
	slices.SortFunc(found, func(a, b candidate[T]) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.id, b.id))
	})
	return found, err
}

// narrowing returns the conditions that the server can apply. With hopeful set, that includes unanchored literals.
func (s *search[T]) narrowing(hopeful bool) api.Params {
	params := s.tagNarrowing()
	for _, c := range s.conditions {
		param := s.parameter(c.name)
		// A parameter that takes an ID misreads anything that is not a UUID.
		takesID := strings.HasSuffix(param, "id") && !slices.Contains(s.source.TextParams, param)
		if param == "" || c.unlikely || !sendable(c.literal) || takesID && !api.IsUUID(c.literal) {
			continue
		}
		if c.exactOnly || takesID || hopeful && params[param] == "" {
			params[param] = c.literal
		}
	}
	return params
}

// sendable reports whether a list parameter finds every row that has this text. Many go into an SQL LIKE, where a
// backslash is an escape.
func sendable(text string) bool {
	return strings.TrimSpace(text) != "" && tf.TextProblem(text, tf.MaxText) == "" && !strings.Contains(text, `\`)
}

// parameter returns the list parameter for a field, or "".
func (s *search[T]) parameter(name string) string {
	if name = NormalName(name); name == "id" {
		return name
	}
	for key, param := range s.source.Keys {
		if NormalName(key) == name || param == name && s.fields.attributes[name] == "" {
			return param
		}
	}
	return ""
}

func (s *search[T]) list(ctx context.Context, narrowing api.Params) ([]candidate[T], error) {
	rows, err := s.candidates(ctx, narrowing)
	switch {
	case len(narrowing) > 0 && (api.Refused(err, api.CodeInvalid) || api.Refused(err, api.CodeInternal)):
		// The server refuses some values that simply match nothing: a deleted ID, a state that does not exist.
		return s.list(ctx, nil)
	case s.source.IfForbidden != "" && api.Refused(err, api.CodeForbidden):
		return nil, fmt.Errorf("%w. %s", err, s.source.IfForbidden)
	case err != nil:
		return nil, err
	}
	s.sawAll = len(narrowing) == 0
	if s.source.Keep == nil {
		return rows, nil
	}
	return slices.DeleteFunc(slices.Clone(rows), func(c candidate[T]) bool { return !s.source.Keep(s.d, c.row) }), nil
}

func (s *search[T]) candidate(row *T) candidate[T] {
	c := candidate[T]{row: row, flat: s.source.Flatten(row)}
	c.id = s.text(c, "id")
	if s.source.Name != nil {
		c.name = s.source.Name(row)
	} else {
		c.name = cmp.Or(s.text(c, "name"), s.text(c, "username"), s.text(c, "ipaddress"))
	}
	return c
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

// best returns the matches that meet the most conditions exactly.
func (s *search[T]) best(rows []candidate[T]) []candidate[T] {
	found, most := s.matching(rows), 0
	for _, c := range found {
		most = max(most, c.exact)
	}
	return distinct(slices.DeleteFunc(found, func(c candidate[T]) bool { return c.exact < most }))
}

// distinct keeps each object's first row. A template has a row per zone, and any of them may be the one that matches.
func distinct[T any](rows []candidate[T]) []candidate[T] {
	seen := make(map[[2]string]bool, len(rows))
	return slices.DeleteFunc(rows, func(c candidate[T]) bool {
		key := [2]string{c.id, c.name}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func (s *search[T]) literals() (count int) {
	for _, c := range s.conditions {
		if c.literal != "" {
			count++
		}
	}
	return count
}

// created is the zero time for a row without a date. Dates are in the server's time zone, whose offset changes.
func (s *search[T]) created(c candidate[T]) time.Time {
	date, _ := api.ParseTime(cmp.Or(s.text(c, "created"), s.text(c, "allocated")))
	return date
}

func (s *search[T]) values(c candidate[T], name string) []string {
	return s.fields.valuesOf(name, reflect.ValueOf(c.row).Elem(), c.flat)
}

func (s *search[T]) text(c candidate[T], name string) string {
	return strings.Join(s.values(c, name), ",")
}
