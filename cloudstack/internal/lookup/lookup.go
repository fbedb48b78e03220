// Package lookup turns the names that users write into IDs, for every API family.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// Ref is an object under both of the forms that users write.
type Ref struct{ ID, Name string }

// Is reports whether text is the object's ID or name, letter case and outer spaces aside.
func (r Ref) Is(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (strings.EqualFold(text, r.ID) || strings.EqualFold(text, strings.TrimSpace(r.Name)))
}

// Row is the least that a list says about an object.
type Row struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// ErrMissing and ErrAmbiguous are wrapped by the errors of a name that leads to no object, or to several.
var (
	ErrMissing   = errors.New("found no")
	ErrAmbiguous = errors.New("is ambiguous")
)

// ID returns the ID for a name or an ID, and for PARENT/NAME where the kind has a parent. Names are rarely unique on
// the server, so it never picks among several. An ID costs no request, and a name costs one per run. scope holds
// further list parameters, such as projectid or zoneid.
func ID(ctx context.Context, c *api.Client, kind api.Kind, nameOrID string, scope api.Params) (string, error) {
	name := strings.TrimSpace(nameOrID)
	switch {
	case api.IsUUID(name):
		return strings.ToLower(name), nil
	case name == "":
		return "", errors.New("the " + kind.Noun + " is empty: give a name or an ID")
	case len(kind.Names.Fields) == 0:
		return "", fmt.Errorf("%q is not a UUID", name)
	}
	id, err := search{c, kind, scope}.find(ctx, nameOrID)
	if kind.Parent == nil || !errors.Is(err, ErrMissing) {
		return id, err
	}
	// Either name may hold a slash itself.
	for at := strings.LastIndex(name, "/"); at > 0; at = strings.LastIndex(name[:at], "/") {
		var parentID string
		if parentID, err = ID(ctx, c, *kind.Parent, name[:at], scope); err == nil {
			return ID(ctx, c, kind, name[at+1:], scope.With(api.Params{kind.ParentParam: parentID}))
		}
		if !errors.Is(err, ErrMissing) {
			break
		}
	}
	return "", err
}

// A search looks for a name among the objects of one kind within a scope.
type search struct {
	client *api.Client
	kind   api.Kind
	scope  api.Params
}

func (s search) find(ctx context.Context, name string) (string, error) {
	narrowing := api.Params{}
	if s.kind.Names.Param != "" {
		narrowing[s.kind.Names.Param] = strings.TrimSpace(name)
	}
	seen, err := s.list(ctx, narrowing)
	if err == nil && len(named(seen, name)) == 0 {
		seen, err = s.list(ctx, nil)
	}
	found := named(seen, name)
	for _, other := range s.kind.Names.Elsewhere {
		if err != nil || len(found) > 0 {
			break
		}
		var more []candidate
		if more, err = s.list(ctx, narrowing.With(other)); api.Refused(err, api.CodeInvalid) {
			err = nil
		}
		found = slices.DeleteFunc(named(more, name), func(c candidate) bool {
			return s.kind.Names.ElsewhereIf != "" && string(c.row[s.kind.Names.ElsewhereIf]) != "true"
		})
	}
	switch name = strings.TrimSpace(name); {
	case err != nil:
		return "", fmt.Errorf("looking up the %s %q: %w", s.kind.Noun, name, err)
	case len(found) == 0 && s.kind.Names.Hint != "":
		return "", fmt.Errorf("%w. %s", noMatch(s.kind.Noun, name, seen), s.kind.Names.Hint)
	case len(found) == 0:
		return "", noMatch(s.kind.Noun, name, seen)
	case len(found) > 1:
		return "", ambiguous(s.kind.Noun, name, found)
	}
	return found[0].id, nil
}

func (s search) list(ctx context.Context, filters api.Params) ([]candidate, error) {
	lists := s.kind.Names.Lists
	if lists == nil {
		lists = []api.Params{s.kind.Names.Params}
	}
	rows, err := api.ListerOf[fields](s.kind).ListTogetherOnce(ctx, s.client, lists,
		api.WithoutEmpty(s.scope.With(filters)))
	var found []candidate
	seen, parentID := map[string]bool{}, s.scope[s.kind.ParentParam]
	for _, row := range rows {
		// A template has a row for each zone, and the list of a domain covers its subdomains.
		if id := row.text("id"); !seen[id] && (parentID == "" || row.text(s.kind.ParentParam) == parentID) {
			seen[id] = true
			found = append(found, row.candidate(s.kind))
		}
	}
	return found, err
}

// AsWritten returns the written name if it means the stored one, and else the stored name.
func AsWritten(written, stored string) string {
	if (Ref{Name: stored}).Is(written) {
		return written
	}
	return stored
}
