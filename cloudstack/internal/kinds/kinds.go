// Package kinds declares each kind of CloudStack object once: how it is listed, how it is found by name, who owns it,
// and what says that it is gone. It holds data only.
package kinds

import (
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

var (
	byName       = api.Names{Fields: []string{"name"}, Param: "name"}
	byKeyword    = api.Names{Fields: []string{"name"}, Param: "keyword"}
	activeByName = api.Names{Fields: []string{"name"}, Param: "name", Params: api.Params{"state": ""}}
)

var declared []api.Kind

func declare(kind api.Kind) api.Kind {
	declared = append(declared, kind)
	return kind
}

// All returns every kind.
func All() []api.Kind { return slices.Clone(declared) }
