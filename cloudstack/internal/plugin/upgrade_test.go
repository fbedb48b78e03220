package plugin_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/plugin"
)

// randomJSON returns a value of a type. Now and then a part is one that an older provider may have stored.
func randomJSON(dice *rand.Rand, kind cty.Type) any {
	oneOf := func(choices ...any) any { return choices[dice.IntN(len(choices))] }
	switch odd := dice.IntN(100) == 0; {
	case odd && kind == cty.String:
		return oneOf(7, true)
	case odd && kind == cty.Number:
		return oneOf("7", 0.1, json.Number("9223372036854775807"))
	case odd && kind == cty.Bool:
		return "true"
	case odd:
		return nil
	case kind == cty.String:
		return oneOf(nil, "", "text", "e\u0301")
	case kind == cty.Number:
		return oneOf(nil, 0, -1, 1<<40)
	case kind == cty.Bool:
		return oneOf(nil, true, false)
	case kind.IsMapType():
		return oneOf(nil, map[string]any{}, map[string]any{"key": randomJSON(dice, kind.ElementType())})
	case kind.IsObjectType():
		object := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(kind.AttributeTypes())) {
			switch value := randomJSON(dice, kind.AttributeType(name)); {
			case strings.HasSuffix(name, "_wo"):
				object[name] = nil // The CLI stores no write-only value.
			case dice.IntN(150) > 0:
				object[name] = value
			case dice.IntN(2) > 0:
				object["former_"+name] = value
			}
		}
		return object
	}
	items := make([]any, dice.IntN(3))
	for i := range items {
		items[i] = randomJSON(dice, kind.ElementType())
	}
	return items
}

func TestStoredStateOpensAsInTheSDK(t *testing.T) {
	provider := cloudstack.Provider()
	ours, sdk := plugin.Server(provider, nil), schema.NewGRPCProviderServer(provider)
	dice, shortened := rand.New(rand.NewPCG(19, 0)), 0 //nolint:gosec // Seeded on purpose.
	for _, name := range slices.Sorted(maps.Keys(provider.ResourcesMap)) {
		built := provider.ResourcesMap[name]
		stateType := built.CoreConfigSchema().ImpliedType()
		for range 20 {
			stored, err := json.Marshal(randomJSON(dice, stateType))
			require.NoError(t, err)
			open := func(server tfprotov5.ProviderServer) (encoded []byte, text string) {
				response, err := server.UpgradeResourceState(t.Context(), &tfprotov5.UpgradeResourceStateRequest{
					TypeName: name, Version: int64(built.SchemaVersion), RawState: &tfprotov5.RawState{JSON: stored},
				})
				require.NoError(t, err)
				require.Empty(t, response.Diagnostics)
				state, err := msgpack.Unmarshal(response.UpgradedState.MsgPack, stateType)
				require.NoError(t, err)
				return response.UpgradedState.MsgPack, state.GoString()
			}
			long, want := open(sdk)
			short, got := open(ours)
			require.Equal(t, want, got, "%s: %s", name, stored)
			if !bytes.Equal(long, short) {
				shortened++
			}
		}
	}
	assert.Greater(t, shortened, 10*len(provider.ResourcesMap), "most states take the short way")
}
