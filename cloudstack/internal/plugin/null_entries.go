package plugin

import (
	"maps"

	"github.com/hashicorp/go-cty/cty"
)

// keepNullEntries returns a planned state whose maps are as configured, where the SDK has only dropped their null
// entries or made a partly known map unknown. The CLI logs both values of an argument that was planned differently
// from its configuration, secrets included.
func keepNullEntries(prior, config, planned cty.Value) cty.Value {
	values := planned.AsValueMap()
	for name, written := range config.AsValueMap() {
		if !written.Type().IsMapType() || !written.IsKnown() || written.IsNull() ||
			!prior.IsNull() && values[name].RawEquals(prior.GetAttr(name)) {
			continue
		}
		entries := written.AsValueMap()
		maps.DeleteFunc(entries, func(_ string, entry cty.Value) bool { return entry.IsNull() })
		if !values[name].IsKnown() && !written.IsWhollyKnown() ||
			len(entries) > 0 && values[name].RawEquals(cty.MapVal(entries)) {
			values[name] = written
		}
	}
	return cty.ObjectVal(values)
}
