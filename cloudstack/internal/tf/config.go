package tf

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// Config is a configuration as written, without defaults or prior state mixed in. It tells an omitted argument from
// a zero one, and both from an unknown one. Paths are dotted, as in "gpu.0.count".
type Config struct{ value cty.Value }

// NewConfig returns a configuration or a state that was decoded outside the SDK.
func NewConfig(value cty.Value) Config { return Config{value} }

// ConfigOf returns the configuration behind a ResourceData or ResourceDiff. It is empty in Read and Delete.
func ConfigOf(d interface{ GetRawConfig() cty.Value }) Config { return Config{d.GetRawConfig()} }

// stateHolder is a *ResourceData or a *ResourceDiff.
type stateHolder interface{ GetRawState() cty.Value }

// StateOf returns the prior state in the same form. It is empty before a create.
func StateOf(d stateHolder) Config {
	if w := withheldFrom(d); w != nil {
		return w.State
	}
	return Config{d.GetRawState()}
}

// PlanOf returns the planned state in the same form. Unlike the configuration at apply time it honours ignore_changes,
// and unlike ResourceData it does not give the old value for an unknown one.
func PlanOf(d interface{ GetRawPlan() cty.Value }) Config { return Config{d.GetRawPlan()} }

// At returns the part at a path. Below a null or unknown value, everything is null or unknown.
func (c Config) At(path string) Config {
	value := c.value
	for step := range strings.SplitSeq(path, ".") {
		if path == "" || value.IsNull() || !value.IsKnown() {
			break
		}
		index, notNumber := strconv.Atoi(step)
		switch kind := value.Type(); {
		case kind.IsObjectType() && kind.HasAttribute(step):
			value = value.GetAttr(step)
		case kind.IsListType() && notNumber == nil && index < value.LengthInt():
			value = value.Index(cty.NumberIntVal(int64(index)))
		default:
			value = cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return Config{value}
}

// Has reports whether the argument is written, be it zero or unknown.
func (c Config) Has(path string) bool { return !c.At(path).value.IsNull() }

// Known reports whether the whole value is known. An omitted argument is.
func (c Config) Known(path string) bool { return c.At(path).value.IsWhollyKnown() }

// Given reports whether the argument is unknown, or is known and neither zero nor empty.
func (c Config) Given(path string) bool {
	value := c.At(path).value
	switch {
	case value.IsNull():
		return false
	case !value.IsKnown():
		return true
	case value.CanIterateElements():
		return value.LengthInt() > 0
	}
	return c.String(path) != "" || c.Int(path) != 0 || c.Bool(path)
}

func (c Config) primitive(path string, kind cty.Type) (cty.Value, bool) {
	value := c.At(path).value
	return value, !value.IsNull() && value.IsKnown() && value.Type() == kind
}

// String returns a string, or "" if it is omitted or unknown.
func (c Config) String(path string) string {
	if value, ok := c.primitive(path, cty.String); ok {
		return value.AsString()
	}
	return ""
}

// Int returns a number, or 0 if it is omitted or unknown.
func (c Config) Int(path string) int {
	if value, ok := c.primitive(path, cty.Number); ok {
		number, _ := value.AsBigFloat().Int64()
		return int(number)
	}
	return 0
}

// Bool returns a boolean, or false if it is omitted or unknown.
func (c Config) Bool(path string) bool {
	value, ok := c.primitive(path, cty.Bool)
	return ok && value.True()
}

// Names returns the sorted names of a block's arguments, or none if there is no such block.
func (c Config) Names(path string) []string {
	if value := c.At(path).value; !value.IsNull() && value.Type().IsObjectType() {
		return slices.Sorted(maps.Keys(value.Type().AttributeTypes()))
	}
	return nil
}

// Items returns the elements of a list, a set or a repeated block.
func (c Config) Items(path string) []Config {
	value := c.At(path).value
	if value.IsNull() || !value.IsKnown() || !value.CanIterateElements() {
		return nil
	}
	items := make([]Config, 0, value.LengthInt())
	for _, item := range value.AsValueSlice() {
		items = append(items, Config{item})
	}
	return items
}

// Strings returns a list or set of strings.
func (c Config) Strings(path string) []string {
	var texts []string
	for _, item := range c.Items(path) {
		texts = append(texts, item.String(""))
	}
	return texts
}

// StringMap returns a map of strings without its null entries, never nil.
func (c Config) StringMap(path string) map[string]string {
	texts := map[string]string{}
	if value := c.At(path).value; !value.IsNull() && value.IsKnown() && value.Type().IsMapType() {
		for key, item := range value.AsValueMap() {
			if !item.IsNull() {
				texts[key] = Config{item}.String("")
			}
		}
	}
	return texts
}
