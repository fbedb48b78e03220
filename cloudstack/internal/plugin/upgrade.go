package plugin

import (
	"context"
	"encoding/json"
	"math"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	wire "github.com/vmihailenco/msgpack/v5"
)

// UpgradeResourceState only changes the encoding of a state that needs no upgrade. The CLI sends every object here in
// every run, and the SDK converts it five times.
func (s *server) UpgradeResourceState(
	ctx context.Context, request *tfprotov5.UpgradeResourceStateRequest,
) (*tfprotov5.UpgradeResourceStateResponse, error) {
	var state map[string]any
	built := s.provider.ResourcesMap[request.TypeName]
	if built == nil || request.Version != int64(built.SchemaVersion) ||
		json.Unmarshal(request.RawState.JSON, &state) != nil || !isCurrent(state, s.typeOf(request.TypeName)) {
		return s.GRPCProviderServer.UpgradeResourceState(ctx, request)
	}
	encoded, err := wire.Marshal(state)
	return &tfprotov5.UpgradeResourceStateResponse{UpgradedState: &tfprotov5.DynamicValue{MsgPack: encoded}}, err
}

// isCurrent reports whether decoded JSON has exactly this type, and nothing that the SDK would rewrite.
func isCurrent(value any, wanted cty.Type) bool {
	isSequence := wanted.IsListType() || wanted.IsSetType()
	switch value := value.(type) {
	case string:
		return wanted == cty.String
	case bool:
		return wanted == cty.Bool
	case float64:
		// The SDK reads any other number from its decimal form, which gives more digits.
		return wanted == cty.Number && value == math.Trunc(value) && math.Abs(value) < 1<<53
	case []any:
		for _, item := range value {
			if !isSequence || !isCurrent(item, wanted.ElementType()) {
				return false
			}
		}
		return isSequence
	case map[string]any:
		return isCurrentMap(value, wanted)
	}
	// The SDK turns a null into an empty list of blocks.
	return !isSequence || !wanted.ElementType().IsObjectType()
}

func isCurrentMap(entries map[string]any, wanted cty.Type) bool {
	for key, entry := range entries {
		switch {
		case wanted.IsMapType() && isCurrent(entry, wanted.ElementType()):
		case wanted.IsObjectType() && wanted.HasAttribute(key) && isCurrent(entry, wanted.AttributeType(key)):
		default:
			return false
		}
	}
	return wanted.IsMapType() || wanted.IsObjectType() && len(entries) == len(wanted.AttributeTypes())
}
