package cloudstack_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// officialSchema is one version of the official provider, as testdata/official describes it.
type officialSchema struct {
	Provider    officialBlock
	Resources   map[string]officialBlock
	DataSources map[string]officialBlock `json:"data_sources"`
}

type officialBlock struct {
	Attributes map[string]officialAttribute
	Blocks     map[string]officialBlock `json:"block_types"`
}

type officialAttribute struct {
	Type               json.RawMessage
	Required, Optional bool
	Default            any
	Nested             *officialBlock `json:"nested_type"`
}

func officialSchemas(t *testing.T) map[string]officialSchema {
	t.Helper()
	versions := map[string]officialSchema{}
	for _, version := range []string{"v0.5.0", "v0.6.0", "main"} {
		var official officialSchema
		content := acctest.ReadFile(t, "testdata", "official", "schema-"+version+".json")
		require.NoError(t, json.Unmarshal([]byte(content), &official))
		versions[version] = official
	}
	return versions
}

func TestOfficialArgumentsAreAccepted(t *testing.T) {
	ours := cloudstack.Provider()
	for version, official := range officialSchemas(t) {
		for name := range official.Provider.Attributes {
			assert.Contains(t, ours.Schema, name, version)
		}
		for name, block := range official.Resources {
			if resource, shared := ours.ResourcesMap[name]; shared {
				assertCovers(t, version+" "+name, block, resource.Schema)
			}
		}
		for name, block := range official.DataSources {
			if source, shared := ours.DataSourcesMap[name]; shared {
				assertCovers(t, version+" data."+name, block, source.Schema)
			}
		}
	}
}

func assertCovers(t *testing.T, path string, official officialBlock, ours map[string]*schema.Schema) {
	t.Helper()
	blocks := map[string]officialBlock{}
	maps.Copy(blocks, official.Blocks)
	for name, want := range official.Attributes {
		got, where := ours[name], path+"."+name
		switch {
		case want.Nested != nil:
			blocks[name] = *want.Nested
		case !assert.NotNil(t, got, "%s is missing", where), name == "id":
		default:
			if want.Required || want.Optional {
				assert.True(t, got.Required || got.Optional, "%s is not an argument", where)
			}
			if primitive, known := primitives[string(want.Type)]; known {
				assert.Contains(t, primitive, got.Type, "the type of %s", where)
			}
			assertDefault(t, where, want.Default, got)
		}
	}
	for name, block := range blocks {
		if got := ours[name]; assert.NotNil(t, got, "%s.%s is missing", path, name) {
			if inner, ok := got.Elem.(*schema.Resource); assert.True(t, ok, "%s.%s is not a block", path, name) {
				assertCovers(t, path+"."+name, block, inner.Schema)
			}
		}
	}
	for name, got := range ours {
		if _, isBlock := blocks[name]; got.Required && !isBlock {
			assert.True(t, official.Attributes[name].Required, "%s.%s is required only here", path, name)
		}
	}
}

// assertDefault takes a missing default of ours for the zero value, as the SDK does.
func assertDefault(t *testing.T, where string, want any, got *schema.Schema) {
	t.Helper()
	if want == nil {
		return
	}
	ours := got.Default
	if ours == nil {
		ours = got.ZeroValue()
	}
	assert.Equal(t, fmt.Sprint(want), fmt.Sprint(ours), "the default of %s", where)
}

var primitives = map[string][]schema.ValueType{
	`"string"`: {schema.TypeString}, `"bool"`: {schema.TypeBool}, `"number"`: {schema.TypeInt, schema.TypeFloat},
}

func TestEveryOfficialTypeExists(t *testing.T) {
	ours, official := cloudstack.Provider(), officialSchemas(t)["main"]
	missing := func(theirs map[string]officialBlock, have map[string]*schema.Resource) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(theirs)), func(name string) bool { return have[name] != nil })
	}
	require.Len(t, official.Resources, 66)
	require.Len(t, official.DataSources, 29)
	assert.Empty(t, missing(official.Resources, ours.ResourcesMap), "missing resources")
	assert.Empty(t, missing(official.DataSources, ours.DataSourcesMap), "missing data sources")
}
