// Package datasource builds the data sources that search a list: their arguments, filters, scope and errors.
package datasource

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
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Source describes the data sources that search one kind of object. Those of an owned kind get a project
// argument, and all search the same scope.
type Source[T any] struct {
	Kind api.Lister[T]
	// Attributes describe one object, apart from its id. A resource's schema will do: it is made read-only.
	Attributes tf.Schema
	// Flatten returns the attributes of a row, and its "id".
	Flatten func(*T) tf.Values
	// Keys are the primitive attributes, besides id, that are arguments too, matched exactly. Each maps to the list
	// parameter that narrows by it, or to "". The rows are compared again, so the parameter may match loosely.
	Keys map[string]string
	// TextParams are the parameters in Keys that end in "id" but take any text, and not only a UUID.
	TextParams []string
	// Options are further arguments, and Scope turns them into list parameters. The owner is not among them.
	Options tf.Schema
	Scope   func(context.Context, *schema.ResourceData, *tf.Meta) (api.Params, error)
	// Lists, if set, returns several lists that are searched as one. Each adds parameters, where "" removes one.
	Lists func(*schema.ResourceData) []api.Params
	// KeepFrom, if set, drops the rows of one of those lists that do not count.
	KeepFrom func(list api.Params, row *T) bool
	// Keep, if set, drops the rows that Options rule out but the server cannot.
	Keep func(*schema.ResourceData, *T) bool
	// Name, if set, returns what users call a row that has no name. It orders lists and appears in errors.
	Name func(*T) string
	// Verify, if set, fails the search for a row that the server cut down for the caller's role.
	Verify func(*T) error
	// Complete, if set, gives a singular source's attributes that cost further requests.
	Complete func(context.Context, *schema.ResourceData, *tf.Meta, *T) (tf.Values, error)
	// IfForbidden, if set, is a sentence that tells a role that may not list these objects what to use instead.
	IfForbidden string
	// IfMissing, if set, is a sentence that ends the error of a search without a match.
	IfMissing string
}

// Singular returns the data source that finds exactly one object.
func (s Source[T]) Singular(description string) *schema.Resource {
	f := fieldsOf(s.Attributes, reflect.TypeFor[T]())
	arguments := tf.Merge(tf.ReadOnly(s.Attributes), s.arguments(f, true), tf.Schema{
		"id": {
			Type: schema.TypeString, Optional: true, Computed: true, Description: "ID of the " + s.Kind.Noun + ".",
			ValidateDiagFunc: tf.UUID("To search by name, use name"),
		},
		"most_recent": {
			Type: schema.TypeBool, Optional: true,
			Description: "If several objects match, take the newest. Without this, several matches are an error.",
		},
	})
	read := func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
		search, err := s.newSearch(ctx, d, m, f)
		if err != nil {
			return err
		}
		found, err := search.one(ctx, tf.Get[bool](d, "most_recent"))
		if err != nil {
			return err
		}
		values := found.flat
		if s.Complete != nil {
			more, err := s.Complete(ctx, d, m, found.row)
			if err != nil {
				return err
			}
			values = tf.Merge(values, more)
		}
		if config := tf.ConfigOf(d); s.Kind.Owned && config.Given("project") {
			values = tf.Merge(values, tf.Values{"project": config.String("project")})
		}
		d.SetId(found.id)
		return tf.Set(d, values)
	}
	return tf.DataSource(description, arguments, read)
}

// Plural returns the data source that lists every match under the attribute name, ordered by name and then ID.
func (s Source[T]) Plural(name, description string) *schema.Resource {
	f := fieldsOf(s.Attributes, reflect.TypeFor[T]())
	id := tf.ComputedText("ID of the " + s.Kind.Noun + ".")
	row := tf.Merge(tf.ReadOnly(s.Attributes), tf.Schema{"id": id})
	arguments := tf.Merge(s.arguments(f, false), tf.Schema{
		name: {
			Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: row},
			Description: "The objects that match, ordered by name and then by ID.",
		},
		"ids": {
			Type: schema.TypeList, Computed: true, Elem: &schema.Schema{Type: schema.TypeString},
			Description: "The IDs of the objects that match, ordered by name and then by ID.",
		},
	})
	read := func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
		search, err := s.newSearch(ctx, d, m, f)
		if err != nil {
			return err
		}
		found, err := search.all(ctx)
		if err != nil {
			return err
		}
		flats, ids := make([]tf.Values, len(found)), make([]string, len(found))
		for i, match := range found {
			flats[i], ids[i] = match.flat, match.id
		}
		d.SetId(strconv.Itoa(schema.HashString(strings.Join(ids, ","))))
		return tf.Set(d, tf.Values{name: flats, "ids": ids})
	}
	return tf.DataSource(description, arguments, read)
}

// Redescribe replaces the descriptions in a resource's schema that speak of creating or changing the object. A path
// may be "block.attribute". It returns the same schema.
func Redescribe(attributes tf.Schema, descriptions map[string]string) tf.Schema {
	for path, description := range descriptions {
		outer, inner, _ := strings.Cut(path, ".")
		attribute := attributes[outer]
		if block, isBlock := attribute.Elem.(*schema.Resource); isBlock && inner != "" {
			attribute = block.Schema[inner]
		}
		attribute.Description = description
	}
	return attributes
}

func (s Source[T]) options(singular bool) tf.Schema {
	if !s.Kind.Owned {
		return s.Options
	}
	project := projectArgument(singular, singular && s.Attributes["project"] != nil)
	return tf.Merge(s.Options, tf.Schema{"project": project})
}

func (s Source[T]) arguments(f fields, alsoResults bool) tf.Schema {
	arguments := tf.Merge(tf.Schema{"filter": f.schema()}, s.options(alsoResults))
	for key := range s.Keys {
		attribute := s.Attributes[key]
		arguments[key] = &schema.Schema{
			Type: attribute.Type, Optional: true, Computed: alsoResults,
			Description: attribute.Description + " If you set it, only objects with exactly this value match.",
		}
		// A name in place of an ID would otherwise give an empty list, with no reason.
		if strings.HasSuffix(key, "_id") {
			arguments[key].ValidateDiagFunc = attribute.ValidateDiagFunc
		}
	}
	return arguments
}

func (s *Source[T]) newSearch(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, f fields,
) (*search[T], error) {
	found := &search[T]{source: s, fields: f, d: d, client: m.Client, reused: new(bool)}
	config := tf.ConfigOf(d)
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
	if found.owners, err = ownerScopes(ctx, s.Kind.Kind, config, m); err == nil && s.Scope != nil {
		found.scope, err = s.Scope(ctx, d, m)
	}
	return found, err
}
