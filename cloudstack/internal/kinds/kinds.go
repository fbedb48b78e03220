// Package kinds declares each kind of CloudStack object once: how it is listed, how it is found by name, who owns it,
// and what says that it is gone. It holds data only.
package kinds

import (
	"slices"
	"strings"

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

// Spell returns a noun in the letter case of the kind that has it, such as "VPC offering" for "vpc offering".
func Spell(noun string) string {
	for _, kind := range declared {
		if strings.EqualFold(kind.Noun, noun) {
			return kind.Noun
		}
	}
	return noun
}
