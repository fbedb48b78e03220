// Package lookup turns the names that users write into IDs, for every API family.
package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// Ref is an object under both of the forms that users write.
type Ref struct{ ID, Name string }

// Is reports whether text is the object's ID or name, letter case and outer spaces aside.
func (r Ref) Is(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (strings.EqualFold(text, r.ID) || strings.EqualFold(text, strings.TrimSpace(r.Name)))
}

// Finder finds one kind of object by name. Names are rarely unique on the server, so it never picks among several.
type Finder struct {
	Noun, Command, Key string
	// Params go with every request.
	Params api.Params
	// NameParam is the list parameter that narrows by name, however loosely. It defaults to "name".
	NameParam string
	// Name returns what users call a row. It defaults to the row's name.
	Name func(Row) string
	// Elsewhere are further scopes, tried in order for a name that is not found. The caller's role may forbid them.
	Elsewhere []api.Params
}

// Row has the fields that can name an object.
type Row struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Username    string `json:"username"`
	Path        string `json:"path"`
	IPAddress   string `json:"ipaddress"`
}

// ID returns the ID for a name or ID. An ID costs no request, and a name one per run. scope holds further list
// parameters, such as projectid or zoneid.
func (f Finder) ID(ctx context.Context, c *api.Client, nameOrID string, scope api.Params) (string, error) {
	name := strings.TrimSpace(nameOrID)
	if api.IsUUID(name) {
		return strings.ToLower(name), nil
	}
	if name == "" {
		return "", errors.New("the " + f.Noun + " is empty: give a name or an ID")
	}
	byName := scope.With(api.Params{cmp.Or(f.NameParam, "name"): name})
	refs, err := f.list(ctx, c, byName)
	if err == nil && len(named(refs, nameOrID)) == 0 {
		refs, err = f.list(ctx, c, scope)
	}
	found := named(refs, nameOrID)
	for _, other := range f.Elsewhere {
		if err != nil || len(found) > 0 {
			break
		}
		var more []Ref
		if more, err = f.list(ctx, c, byName.With(other)); api.Refused(err, api.CodeInvalid) {
			err = nil
		}
		found = named(more, nameOrID)
	}
	if err != nil {
		return "", fmt.Errorf("looking up the %s %q: %w", f.Noun, name, err)
	}
	switch len(found) {
	case 0:
		return "", f.noMatch(name, refs)
	case 1:
		return found[0].ID, nil
	default:
		ids := make([]string, len(found))
		for i, ref := range found {
			ids[i] = ref.ID
		}
		return "", fmt.Errorf("the %s name %q is ambiguous. Use one of these IDs: %s", f.Noun, name, strings.Join(ids, ", "))
	}
}

func (f Finder) list(ctx context.Context, c *api.Client, filters api.Params) ([]Ref, error) {
	rows, err := api.Kind[Row]{Noun: f.Noun, Command: f.Command, Key: f.Key, Params: f.Params}.ListOnce(ctx, c, filters)
	refs, seen := make([]Ref, 0, len(rows)), map[string]bool{}
	for _, row := range rows {
		if f.Name != nil {
			row.Name = f.Name(*row)
		}
		if !seen[row.ID] { // A template has a row per zone.
			seen[row.ID] = true
			refs = append(refs, Ref{row.ID, row.Name})
		}
	}
	return refs, err
}

// named returns the objects of exactly that name, or failing that, those that differ in case or outer spaces.
func named(refs []Ref, name string) []Ref {
	if exact := slices.DeleteFunc(slices.Clone(refs), func(r Ref) bool { return r.Name != name }); len(exact) > 0 {
		return exact
	}
	return slices.DeleteFunc(slices.Clone(refs), func(r Ref) bool { return !r.Is(name) })
}

func (f Finder) noMatch(name string, refs []Ref) error {
	if len(refs) == 0 {
		return fmt.Errorf("found no %s named %q. The caller sees none at all in that scope", f.Noun, name)
	}
	var names []string
	for _, ref := range Nearest(refs, func(r Ref) int { return Distance(name, r.Name) }) {
		names = append(names, fmt.Sprintf("%q", ref.Name))
	}
	return fmt.Errorf("found no %s named %q. The nearest are %s", f.Noun, name, strings.Join(names, ", "))
}

// Distance measures how unlike two names are.
func Distance(a, b string) int {
	return levenshtein.Distance(strings.ToLower(a), strings.ToLower(b), nil)
}

// Nearest returns the few items with the least distance, to suggest after a search that found nothing.
func Nearest[T any](items []T, distance func(T) int) []T {
	const suggestions = 5
	order, distances := make([]int, len(items)), make([]int, len(items))
	for i, item := range items {
		order[i], distances[i] = i, distance(item)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	var nearest []T
	for _, i := range order[:min(len(order), suggestions)] {
		nearest = append(nearest, items[i])
	}
	return nearest
}
