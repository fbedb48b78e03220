package secrets

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	wire "github.com/vmihailenco/msgpack/v5"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A new value of some secrets replaces the resource. Writing the same value in the write-only form must not do that, or
// nobody could take a secret out of the state of a running cluster. So the SDK is given a prior state in which the move
// has happened. The CLI still sees the difference, and runs an update that stores the state without the secret.

func (s *server) PlanResourceChange(
	ctx context.Context, request *tfprotov5.PlanResourceChangeRequest,
) (_ *tfprotov5.PlanResourceChangeResponse, err error) {
	if request.PriorState, err = s.afterMoves(request.TypeName, request.PriorState, request.Config); err != nil {
		return nil, err
	}
	return s.ProviderServer.PlanResourceChange(ctx, request)
}

func (s *server) ApplyResourceChange(
	ctx context.Context, request *tfprotov5.ApplyResourceChangeRequest,
) (_ *tfprotov5.ApplyResourceChangeResponse, err error) {
	if request.PriorState, err = s.afterMoves(request.TypeName, request.PriorState, request.Config); err != nil {
		return nil, err
	}
	return s.ProviderServer.ApplyResourceChange(ctx, request)
}

// afterMoves returns the prior state without the replacing secrets that the configuration repeats in write-only form.
func (s *server) afterMoves(typeName string, prior, config *tfprotov5.DynamicValue) (*tfprotov5.DynamicValue, error) {
	built := s.resource(typeName)
	var names []string
	for key, argument := range tf.Describe(built).Schema {
		if name, isVersion := strings.CutSuffix(key, "_wo_version"); isVersion && argument.ForceNew &&
			hasValue(prior, name) && hasValue(config, name+"_wo") {
			names = append(names, name)
		}
	}
	if names == nil {
		return prior, nil
	}
	stateType := built.CoreConfigSchema().ImpliedType()
	state, err := msgpack.Unmarshal(prior.MsgPack, stateType)
	if err != nil {
		return nil, err
	}
	written, err := msgpack.Unmarshal(config.MsgPack, stateType)
	if err != nil {
		return nil, err
	}
	values := state.AsValueMap()
	for _, name := range names {
		version := written.GetAttr(name + "_wo_version")
		if version.IsKnown() && sameSecret(values[name], tf.NewConfig(written).String(name+"_wo")) {
			values[name], values[name+"_wo_version"] = cty.NullVal(values[name].Type()), version
		}
	}
	encoded, err := msgpack.Marshal(cty.ObjectVal(values), stateType)
	return &tfprotov5.DynamicValue{MsgPack: encoded}, err
}

// hasValue reports whether an attribute of an encoded object is known and not null, without decoding the others.
func hasValue(object *tfprotov5.DynamicValue, name string) bool {
	if object == nil {
		return false
	}
	found, _ := wire.NewDecoder(bytes.NewReader(object.MsgPack)).Query(name)
	return len(found) > 0 && found[0] != nil
}

// sameSecret compares a stored secret with its write-only form, which for a map is a JSON object.
func sameSecret(stored cty.Value, written string) bool {
	if !stored.Type().IsMapType() {
		return written != "" && strings.TrimSpace(tf.NewConfig(stored).String("")) == strings.TrimSpace(written)
	}
	var entries map[string]string
	return json.Unmarshal([]byte(written), &entries) == nil && maps.Equal(entries, tf.NewConfig(stored).StringMap(""))
}
