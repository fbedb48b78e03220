package tf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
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

// Chosen returns an argument that takes one of the choices in any letter case, as the server spells it.
func Chosen(d Getter, path string, choices ...string) string {
	return Canonical(Get[string](d, path), choices...)
}

// AsWritten returns the server's value in the letter case in which the argument is written.
func AsWritten(d Getter, key, value string) string { return Canonical(value, Get[string](d, key)) }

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

// SetGiven calls one of cloudstack-go's setters, unless the value is zero and so stands for "not set".
func SetGiven[T comparable](set func(T), value T) {
	var zero T
	if value != zero {
		set(value)
	}
}
