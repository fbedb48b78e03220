package tf

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// A Listing says how a list block finds the objects of a resource type. Each object is then imported and read by the
// resource's own functions. The zero value lists every row of the resource's Kind.
type Listing struct {
	// Unlisted is a sentence that says why the type has no list block.
	Unlisted string
	// Note is a sentence for the manual, on what the list leaves out.
	Note string
	// Kinds are the lists to go through, in place of the resource's Kind. A link or a child names its parent's kind.
	// Any but the first is passed over if the server refuses it, as it does with the parameters that are for admins.
	Kinds []api.Kind
	// Keep holds the tests that a row must pass.
	Keep []RowTest
	// Objects returns the objects behind a row, if that is not one object with the row's ID.
	Objects func(context.Context, *Meta, Row) ([]Found, error)
	// KeepState is a test of the object's state, for what only Read finds out.
	KeepState func(Config) bool
	// NotBy names the arguments that hold an ID and still cannot narrow the list, because they name no parent or
	// because an import does not read them.
	NotBy []string
	// RowFields gives the field of a row that holds an argument's value, if that is not the argument's own name.
	RowFields map[string]string
}

// Found is an object that a list block may return.
type Found struct {
	// ID is what the resource's Import takes.
	ID string
	// Name is what the CLI shows.
	Name string
}

// Row is a row of any list, as the server sent it.
type Row map[string]json.RawMessage

// Text returns a string, a number or a boolean as text, or "" if the row lacks the field.
func (r Row) Text(field string) (text string) {
	raw := r[field]
	if json.Unmarshal(raw, &text) != nil && len(raw) > 0 && raw[0] != '[' && raw[0] != '{' {
		return string(raw)
	}
	return text
}

// Rows returns a field that holds a list of objects.
func (r Row) Rows(field string) (rows []Row) {
	_ = json.Unmarshal(r[field], &rows)
	return rows
}

// Found returns the object that a row of this kind stands for.
func (r Row) Found(kind api.Kind) Found {
	name := ""
	for _, field := range slices.Concat(kind.Names.Fields, []string{"name", "username", "ipaddress", "publicip"}) {
		name = cmp.Or(name, r.Text(field))
	}
	return Found{ID: r.Text("id"), Name: cmp.Or(name, r.Text("id"))}
}

// A RowTest reports whether a row is to be listed.
type RowTest func(context.Context, *Meta, Row) (bool, error)

// Where keeps the rows whose field has one of the values, in any letter case. A missing field has the value "".
func Where(field string, values ...string) RowTest {
	return func(_ context.Context, _ *Meta, row Row) (bool, error) {
		text := row.Text(field)
		return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, text) }), nil
	}
}

// Unless keeps the rows that [Where] would drop.
func Unless(field string, values ...string) RowTest {
	return func(ctx context.Context, m *Meta, row Row) (bool, error) {
		found, err := Where(field, values...)(ctx, m, row)
		return !found, err
	}
}

// Children returns a [Listing.Objects] for a kind that the server lists only for one parent, whose ID goes into param.
func Children(kind api.Kind, param string, keep ...RowTest) func(context.Context, *Meta, Row) ([]Found, error) {
	return func(ctx context.Context, m *Meta, parent Row) (found []Found, err error) {
		params := api.Params{param: parent.Text("id")}
		if kind.Owned {
			params = params.With(Owner{ProjectID: parent.Text("projectid")}.Scope())
		}
		rows, err := api.ListerOf[Row](kind).List(ctx, m.Client, params)
		for _, row := range rows {
			kept, err := row.Passes(ctx, m, keep)
			if err != nil {
				return nil, err
			}
			if kept {
				found = append(found, row.Found(kind))
			}
		}
		return found, err
	}
}

// Passes reports whether the row passes every test.
func (r Row) Passes(ctx context.Context, m *Meta, tests []RowTest) (bool, error) {
	for _, test := range tests {
		if kept, err := test(ctx, m, r); !kept || err != nil {
			return false, err
		}
	}
	return true, nil
}
