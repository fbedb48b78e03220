package tf

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// Source describes the data sources that search one kind of object.
type Source[T any] struct {
	Kind api.Lister[T]
	// Attributes describe one object, apart from its id. A resource's schema will do: it is made read-only.
	Attributes Schema
	// Flatten returns the attributes of a row, and its "id".
	Flatten func(*T) Values
	// Keys are the primitive attributes, besides id, that are arguments too, matched exactly. Each maps to the list
	// parameter that narrows by it, or to "". The rows are compared again, so the parameter may match loosely.
	Keys map[string]string
	// Options are further arguments, and Scope turns them into list parameters.
	Options Schema
	Scope   func(context.Context, *schema.ResourceData, *Meta) (api.Params, error)
	// Keep, if set, drops the rows that Options rule out but the server cannot.
	Keep func(*schema.ResourceData, *T) bool
	// Name, if set, returns what users call a row that has no name. It orders lists and appears in errors.
	Name func(*T) string
	// Verify, if set, fails the search for a row that the server cut down for the caller's role.
	Verify func(*T) error
	// Complete, if set, gives a singular source's attributes that cost further requests.
	Complete func(context.Context, *schema.ResourceData, *Meta, *T) (Values, error)
	// IfForbidden, if set, is a sentence that tells a role that may not list these objects what to use instead.
	IfForbidden string
}

// Singular returns the data source that finds exactly one object.
func (s Source[T]) Singular(description string) *schema.Resource {
	f := fieldsOf(s.Attributes, reflect.TypeFor[T]())
	arguments := Merge(ReadOnly(s.Attributes), s.arguments(f, true), Schema{
		"id": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: UUID("To search by name, use name"),
			Description: "ID of the " + s.Kind.Noun + ".",
		},
		"most_recent": {Type: schema.TypeBool, Optional: true, Description: "Take the newest of several matches instead of failing."},
	})
	return DataSource(description, arguments, func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		search, err := s.newSearch(ctx, d, m, f)
		if err != nil {
			return err
		}
		found, err := search.one(ctx, Get[bool](d, "most_recent"))
		if err != nil {
			return err
		}
		values := found.flat
		if s.Complete != nil {
			more, err := s.Complete(ctx, d, m, found.row)
			if err != nil {
				return err
			}
			values = Merge(values, more)
		}
		d.SetId(found.id)
		return Set(d, values)
	})
}

// Plural returns the data source that lists every match under the attribute name, ordered by name and then ID.
func (s Source[T]) Plural(name, description string) *schema.Resource {
	f := fieldsOf(s.Attributes, reflect.TypeFor[T]())
	row := Merge(ReadOnly(s.Attributes), Schema{"id": Computed(schema.TypeString, "ID of the "+s.Kind.Noun+".")})
	arguments := Merge(s.arguments(f, false), Schema{
		name:  {Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: row}, Description: "The matches, ordered by name and then ID."},
		"ids": {Type: schema.TypeList, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}, Description: "Their IDs, in the same order."},
	})
	return DataSource(description, arguments, func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		search, err := s.newSearch(ctx, d, m, f)
		if err != nil {
			return err
		}
		found, err := search.all(ctx)
		if err != nil {
			return err
		}
		flats, ids := make([]Values, len(found)), make([]string, len(found))
		for i, match := range found {
			flats[i], ids[i] = match.flat, match.id
		}
		d.SetId(strconv.Itoa(schema.HashString(strings.Join(ids, ","))))
		return Set(d, Values{name: flats, "ids": ids})
	})
}

// HasWantedTags reports whether a row has every tag of a data source's tags argument, for [Source.Keep].
func HasWantedTags(d *schema.ResourceData, tags map[string]string) bool {
	for key, value := range ConfigOf(d).StringMap("tags") {
		if tags[key] != value {
			return false
		}
	}
	return true
}

func (s Source[T]) arguments(f fields, alsoResults bool) Schema {
	arguments := Merge(Schema{"filter": f.schema()}, s.Options)
	for key := range s.Keys {
		attribute := s.Attributes[key]
		arguments[key] = &schema.Schema{
			Type: attribute.Type, Optional: true, Computed: alsoResults, Description: attribute.Description + " As an argument it is matched exactly.",
		}
		// A name in place of an ID would otherwise give an empty list, with no reason.
		if strings.HasSuffix(key, "_id") {
			arguments[key].ValidateDiagFunc = attribute.ValidateDiagFunc
		}
	}
	return arguments
}

func (s Source[T]) newSearch(ctx context.Context, d *schema.ResourceData, m *Meta, f fields) (*search[T], error) {
	found := &search[T]{source: s, fields: f, d: d, client: m.Client}
	config := ConfigOf(d)
	for _, key := range append(slices.Sorted(maps.Keys(s.Keys)), "id") {
		if !config.Has(key) {
			continue
		}
		value := config.String(key)
		if key != "id" {
			value = fmt.Sprint(d.Get(key))
		}
		if value == "" {
			return nil, fmt.Errorf("%s is empty. Give it a value, or leave it out", key)
		}
		if api.IsUUID(value) && (key == "id" || strings.HasSuffix(key, "_id")) {
			value = strings.ToLower(value)
		}
		found.conditions = append(found.conditions, condition{name: key, value: value, literal: value, exactOnly: true})
	}
	for _, block := range config.Items("filter") {
		filter, err := newFilter(block.String("name"), block.String("value"))
		if err != nil {
			return nil, err
		}
		found.conditions = append(found.conditions, filter)
	}
	var err error
	if s.Scope != nil {
		found.scope, err = s.Scope(ctx, d, m)
	}
	return found, err
}
