package tf

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/structure"
)

// Values are attribute values by name: what a flatten function returns. A block is a []Values.
type Values = map[string]any

// Set writes values to the state.
func Set(d *schema.ResourceData, values Values) error {
	var failures []error
	w := withheldFrom(d)
	for name, value := range values {
		if w != nil && name == w.Name {
			if w.Blocks, w.Stored = value.([]Values); !w.Stored {
				failures = append(failures, fmt.Errorf("storing %s: a %T is no list of blocks", name, value))
			}
		} else if err := d.Set(name, value); err != nil {
			failures = append(failures, fmt.Errorf("storing %s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

// Getter is a ResourceData or a ResourceDiff.
type Getter interface {
	Get(path string) any
	GetChange(path string) (old, planned any)
}

// Scalar is the Go type of a primitive attribute.
type Scalar interface {
	string | int | bool | float64
}

// Get returns the value at a path such as "gpu.0.count", or the zero value.
func Get[T Scalar](d Getter, path string) T {
	value, _ := d.Get(path).(T)
	return value
}

// Old returns a view of d as it was before the change.
func Old(d Getter) Getter { return oldValues{d} }

type oldValues struct{ Getter }

func (o oldValues) Get(path string) any {
	old, _ := o.GetChange(path)
	return old
}

// Strings returns a list of strings in its order, or a set of strings sorted.
func Strings(d Getter, path string) []string {
	items, _ := d.Get(path).([]any)
	set, isSet := d.Get(path).(*schema.Set)
	if isSet {
		items = set.List()
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i], _ = item.(string)
	}
	if isSet {
		slices.Sort(texts)
	}
	return texts
}

// StringMap returns a map of strings, never nil.
func StringMap(d Getter, path string) map[string]string {
	items, _ := d.Get(path).(map[string]any)
	texts := make(map[string]string, len(items))
	for key, item := range items {
		texts[key], _ = item.(string)
	}
	return texts
}

// SplitList splits one of the server's comma-separated lists, dropping spaces and empty items.
func SplitList(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// SameList reports whether two comma-separated lists hold the same items, in any order.
func SameList(a, b string) bool {
	items := func(list string) []string { return slices.Compact(slices.Sorted(slices.Values(SplitList(list)))) }
	return slices.Equal(items(a), items(b))
}

// Computed is the schema of a read-only primitive.
func Computed(kind schema.ValueType, description string) *schema.Schema {
	return &schema.Schema{Type: kind, Computed: true, Description: description}
}

// RequiredText is the schema of a name, or of any other text that must be given and changes in place.
func RequiredText(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ValidateDiagFunc: NonZero(Text(MaxText)), DiffSuppressFunc: SameJSON,
		Description: description,
	}
}

// SetGiven calls one of cloudstack-go's setters, unless the value is zero and so stands for "not set".
func SetGiven[T comparable](set func(T), value T) {
	var zero T
	if value != zero {
		set(value)
	}
}

// ReadOnly returns a resource's schema as the attributes of a data source.
func ReadOnly(arguments Schema) Schema {
	attributes := make(Schema, len(arguments))
	for name, argument := range arguments {
		attribute := &schema.Schema{
			Type: argument.Type, Computed: true, Sensitive: argument.Sensitive, Description: argument.Description,
		}
		switch element := argument.Elem.(type) {
		case *schema.Resource:
			attribute.Elem = &schema.Resource{Schema: ReadOnly(element.Schema)}
		case *schema.Schema:
			attribute.Elem = &schema.Schema{Type: element.Type}
		}
		attributes[name] = attribute
	}
	return attributes
}

// SameJSON suppresses a diff in the layout of a JSON document. Generated configuration writes any text that looks like
// one with jsonencode, which respells it.
func SameJSON(_, old, planned string, _ *schema.ResourceData) bool {
	a, invalidOld := structure.NormalizeJsonString(old)
	b, invalidNew := structure.NormalizeJsonString(planned)
	return strings.ContainsAny(old, "{[") && invalidOld == nil && invalidNew == nil && a == b
}

// IgnoreCase suppresses a diff in letter case.
func IgnoreCase(_, old, planned string, _ *schema.ResourceData) bool {
	return old != "" && strings.EqualFold(old, planned)
}

// KeptOnChange is the sentence for a ForceNew argument whose change the resource's plan drops. The manual then does not
// say that a change replaces the resource.
const KeptOnChange = "A change is not carried out unless you apply with `-replace`, and the plan warns about that."

// AfterCreation suppresses every diff of an existing resource, for an argument that is no property of the object.
func AfterCreation(_, _, _ string, d *schema.ResourceData) bool { return d.Id() != "" }
