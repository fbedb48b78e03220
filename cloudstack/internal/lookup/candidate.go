package lookup

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// fields is a row of any list.
type fields map[string]json.RawMessage

// text returns a field that holds a string, or "".
func (f fields) text(name string) (text string) {
	_ = json.Unmarshal(f[name], &text)
	return text
}

// A candidate is an object that a name may lead to.
type candidate struct {
	id    string
	names []string
	row   fields
	// parent is the field that names the parent, with its label.
	parent [2]string
}

func (f fields) candidate(kind api.Kind) candidate {
	c := candidate{id: f.text("id"), row: f}
	for _, field := range kind.Names.Fields {
		c.names = append(c.names, f.text(field))
	}
	if kind.Parent != nil {
		c.parent = [2]string{strings.TrimSuffix(kind.ParentParam, "id") + "name", kind.Parent.Noun}
	}
	return c
}

// whereabouts are the fields that tell users where an object is and whose it is, each with its label.
var whereabouts = [][2]string{
	{"project", "project"}, {"account", "account"}, {"domain", "domain"}, {"path", "path"}, {"vpcname", "VPC"},
	{"hostname", "host"}, {"zonename", "zone"}, {"zone", "zone"}, {"created", "created"},
}

// String returns the ID with the object's owner and zone.
func (c candidate) String() string {
	var parts []string
	shown := whereabouts
	if !slices.Contains(shown, c.parent) {
		shown = append([][2]string{c.parent}, shown...)
	}
	for _, field := range shown {
		if text := c.row.text(field[0]); text != "" {
			parts = append(parts, field[1]+" "+text)
		}
	}
	if len(parts) == 0 {
		return c.id
	}
	return c.id + " (" + strings.Join(parts, ", ") + ")"
}

// named returns the objects of exactly that name. If there are none, it returns those whose name differs only in letter
// case or outer spaces. An object's first name counts for more than its others.
func named(all []candidate, name string) []candidate {
	var first, other, loose []candidate
	for _, c := range all {
		switch {
		case c.names[0] == name:
			first = append(first, c)
		case slices.Contains(c.names, name):
			other = append(other, c)
		case slices.ContainsFunc(c.names, func(own string) bool { return Ref{Name: own}.Is(name) }):
			loose = append(loose, c)
		}
	}
	switch {
	case len(first) > 0:
		return first
	case len(other) > 0:
		return other
	}
	return loose
}

func noMatch(noun, name string, seen []candidate) error {
	if len(seen) == 0 {
		return fmt.Errorf("%w %s named %q. You can see none at all in that zone or project", ErrMissing, noun, name)
	}
	var names []string
	for _, c := range Nearest(seen, func(c candidate) int { return Distance(name, c.names[0]) }) {
		names = append(names, strconv.Quote(c.names[0]))
	}
	return fmt.Errorf("%w %s named %q. The nearest are %s", ErrMissing, noun, name,
		strings.Join(names, ", "))
}

func ambiguous(noun, name string, found []candidate) error {
	labels := make([]string, len(found))
	for i, c := range found {
		labels[i] = c.String()
	}
	return fmt.Errorf("the %s name %q %w. Use one of these IDs: %s", noun, name, ErrAmbiguous,
		strings.Join(labels, ", "))
}
