package query

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A filter is one filter block. It tests an attribute of the state if it has a path, and else a field of the row.
type filter struct {
	name    string
	path    []string
	pattern *regexp.Regexp
	// fieldSeen is set once a row has had the field.
	fieldSeen bool
}

// findAttribute returns the attribute that a filter's name means, or nil.
func findAttribute(attributes tf.Schema, name string) (path []string, found *schema.Schema) {
	outer, inner, nested := strings.Cut(datasource.NormalName(name), ".")
	for key, attribute := range attributes {
		block, isBlock := attribute.Elem.(*schema.Resource)
		// Some types have both domainid and domain_id. The one that is written wins.
		if datasource.NormalName(key) != outer || isBlock != nested || attributes[name] != nil && key != name {
			continue
		}
		if !nested {
			return []string{key}, attribute
		}
		if path, found = findAttribute(block.Schema, inner); found != nil {
			return append([]string{key}, path...), found
		}
	}
	return nil, nil
}

func (f *filter) acceptsRow(row tf.Row) bool {
	if f.path != nil {
		return true
	}
	field := datasource.NormalName(f.name)
	values := []string{row.Text(field)}
	_ = json.Unmarshal(row[field], &values) // A list of strings has several values.
	f.fieldSeen = f.fieldSeen || row[field] != nil
	return slices.ContainsFunc(values, f.pattern.MatchString)
}

func (f *filter) acceptsState(state cty.Value) bool {
	return f.path == nil || slices.ContainsFunc(texts(state, f.path), f.pattern.MatchString)
}

// texts returns the values at a path as text. Lists have several values, and maps one "key=value" per entry.
func texts(value cty.Value, path []string) (found []string) {
	switch kind := value.Type(); {
	case value.IsNull():
		return []string{""}
	case kind.IsObjectType():
		return texts(value.GetAttr(path[0]), path[1:])
	case kind.IsMapType():
		for key, item := range value.AsValueMap() {
			found = append(found, key+"="+texts(item, nil)[0])
		}
	case kind.IsCollectionType():
		for _, item := range value.AsValueSlice() {
			found = append(found, texts(item, path)...)
		}
	case kind == cty.Number:
		return []string{value.AsBigFloat().Text('f', -1)}
	case kind == cty.Bool:
		return []string{strconv.FormatBool(value.True())}
	default:
		return []string{value.AsString()}
	}
	return found
}
