package api

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
)

// usedFields has a line "Type: Field Field ..." for each struct of cloudstack-go that the provider reads.
//
//go:generate go test ../testing/usedfields -count=1 -update
//go:embed used_fields.txt
var usedFields string

// decode reads one object of a reply. cloudstack-go declares many fields with the wrong type, and a newer server can
// change more. Such a field is left out if the provider does not use it, and is an error if it does.
func decode[T any](command string, raw json.RawMessage) (*T, error) {
	value := new(T)
	err := json.Unmarshal(raw, value)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		value = new(T)
		err = json.Unmarshal(dropMistyped(raw, reflect.TypeFor[T]()), value)
	}
	if err != nil {
		return nil, fmt.Errorf("decoding the reply to %s: %w", command, err)
	}
	return value, nil
}

func decodeRows[T any](command string, rows []json.RawMessage) ([]*T, error) {
	decoded := make([]*T, len(rows))
	for i, row := range rows {
		var err error
		if decoded[i], err = decode[T](command, row); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

// dropMistyped returns a JSON value without the unused fields, at any depth, that do not fit their Go type.
func dropMistyped(raw json.RawMessage, target reflect.Type) json.RawMessage {
	var items []json.RawMessage
	var fields map[string]json.RawMessage
	switch kind := target.Kind(); {
	case kind == reflect.Pointer:
		return dropMistyped(raw, target.Elem())
	case kind == reflect.Slice && json.Unmarshal(raw, &items) == nil:
		for i, item := range items {
			items[i] = dropMistyped(item, target.Elem())
		}
		raw, _ = json.Marshal(items)
	case kind == reflect.Struct && json.Unmarshal(raw, &fields) == nil:
		for _, field := range reflect.VisibleFields(target) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			value, present := fields[name]
			switch {
			case !present || json.Unmarshal(value, reflect.New(field.Type).Interface()) == nil:
			case isUsed(target, field):
				fields[name] = dropMistyped(value, field.Type)
			case !isHidden(target, field, name):
				delete(fields, name)
			}
		}
		raw, _ = json.Marshal(fields)
	}
	return raw
}

// isUsed reports whether the provider reads a field. It reads every field that it declares itself.
func isUsed(outer reflect.Type, field reflect.StructField) bool {
	if depth := len(field.Index) - 1; depth > 0 {
		if outer = outer.FieldByIndex(field.Index[:depth]).Type; outer.Kind() == reflect.Pointer {
			outer = outer.Elem()
		}
	}
	if outer.PkgPath() != reflect.TypeFor[cloudstack.Zone]().PkgPath() {
		return true
	}
	for line := range strings.Lines(usedFields) {
		if names, found := strings.CutPrefix(line, outer.Name()+":"); found {
			return slices.Contains(strings.Fields(names), field.Name)
		}
	}
	return false
}

// isHidden reports whether a field of an embedded struct gives way to an outer field with the same JSON name.
func isHidden(outer reflect.Type, field reflect.StructField, name string) bool {
	return slices.ContainsFunc(reflect.VisibleFields(outer), func(other reflect.StructField) bool {
		otherName, _, _ := strings.Cut(other.Tag.Get("json"), ",")
		return otherName == name && len(other.Index) < len(field.Index)
	})
}
