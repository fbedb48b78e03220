package plugin

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A longSet takes the blocks of a [tf.Resource.LongSet] through the SDK one at a time, since the SDK's time grows with
// the square of their number. The results are those that the SDK gives for the whole set.
type longSet struct {
	name  string
	built *schema.Resource
	// single has the set as its only attribute, and no behaviour.
	single *schema.Resource
	// stateType has a list in place of the set. Both are encoded alike, and a set is sorted at every look.
	stateType, singleType cty.Type
}

// longSetOf returns nil for a type without one.
func (s *server) longSetOf(typeName string) *longSet {
	built := s.provider.ResourcesMap[typeName]
	name := tf.Describe(built).LongSet
	if name == "" {
		return nil
	}
	attribute := *built.Schema[name]
	attribute.DiffSuppressFunc = nil
	single := &schema.Resource{Schema: tf.Schema{name: &attribute}}
	types := s.typeOf(typeName).AttributeTypes()
	return &longSet{
		name: name, built: built, single: single, singleType: single.CoreConfigSchema().ImpliedType(),
		stateType: cty.Object(tf.Merge(types, map[string]cty.Type{name: cty.List(types[name].ElementType())})),
	}
}

// open decodes a state, and returns its blocks too. ok is false if it has no set to take apart.
func (l *longSet) open(encoded *tfprotov5.DynamicValue) (state cty.Value, blocks []cty.Value, ok bool) {
	state, err := msgpack.Unmarshal(encoded.MsgPack, l.stateType)
	if err != nil || state.IsNull() || state.GetAttr(l.name).IsNull() || !state.GetAttr(l.name).IsKnown() {
		return state, nil, false
	}
	return state, state.GetAttr(l.name).AsValueSlice(), true
}

func (l *longSet) with(state cty.Value, blocks []cty.Value) cty.Value {
	values := state.AsValueMap()
	if values[l.name] = cty.ListValEmpty(l.stateType.AttributeType(l.name).ElementType()); len(blocks) > 0 {
		values[l.name] = cty.ListVal(blocks)
	}
	return cty.ObjectVal(values)
}

// encode returns a state with these blocks in place of its own.
func (l *longSet) encode(state cty.Value, blocks []cty.Value) (*tfprotov5.DynamicValue, error) {
	encoded, err := msgpack.Marshal(l.with(state, blocks), l.stateType)
	return &tfprotov5.DynamicValue{MsgPack: encoded}, err
}

// alone returns a state of the single resource.
func (l *longSet) alone(block cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal("-"), l.name: cty.SetVal([]cty.Value{block})})
}

// hashIn finds the hash by which the SDK tells one block from another, in keys such as rule.HASH.protocol.
func hashIn[V any](flat map[string]V) string {
	for key := range flat {
		if parts := strings.SplitN(key, ".", 3); len(parts) == 3 {
			return parts[1]
		}
	}
	return ""
}

// stored returns flattened blocks as the SDK stores them. Of those with one hash, it keeps the last.
func (l *longSet) stored(flattened []tf.Values) (blocks []cty.Value, err error) {
	places := map[string]int{}
	for _, values := range flattened {
		d := l.single.Data(&terraform.InstanceState{ID: "-"})
		if err := d.Set(l.name, []tf.Values{values}); err != nil {
			return nil, err
		}
		flat := d.State()
		state, err := flat.AttrsAsObjectValue(l.singleType)
		if err != nil {
			return nil, err
		}
		hash := hashIn(flat.Attributes)
		if _, known := places[hash]; !known {
			places[hash], blocks = len(blocks), append(blocks, cty.NilVal)
		}
		blocks[places[hash]] = state.GetAttr(l.name).AsValueSlice()[0]
	}
	return blocks, nil
}

// compare splits the stored and the proposed blocks into those that the SDK would leave as they are, and the rest.
func (l *longSet) compare(ctx context.Context, stored, proposed []cty.Value) (kept, old, planned []cty.Value, _ error) {
	byHash, core := map[string][]int{}, l.single.CoreConfigSchema()
	states := make([]*terraform.InstanceState, len(stored))
	for i, block := range stored {
		var err error
		if states[i], err = l.single.ShimInstanceStateFromValue(l.alone(block)); err != nil {
			return nil, nil, nil, err
		}
		hash := hashIn(states[i].Attributes)
		byHash[hash] = append(byHash[hash], i)
	}
	stays := make([]bool, len(stored))
	for _, block := range proposed {
		config := terraform.NewResourceConfigShimmed(l.alone(block), core)
		creation, err := l.single.SimpleDiff(ctx, &terraform.InstanceState{}, config, nil)
		if err != nil {
			return nil, nil, nil, err
		}
		if twins := byHash[hashIn(creation.Attributes)]; len(twins) == 1 && agrees(block, stored[twins[0]]) {
			stays[twins[0]] = true
		} else {
			planned = append(planned, block)
		}
	}
	for i, block := range stored {
		if stays[i] {
			kept = append(kept, block)
		} else {
			old = append(old, block)
		}
	}
	return kept, old, planned, nil
}

// agrees reports whether a stored block has every value that a proposed one gives. An equal hash does not show that:
// an ICMP code of 0 has the hash of an omitted one.
func agrees(proposed, stored cty.Value) bool {
	for name, value := range proposed.AsValueMap() {
		if !value.IsNull() && !value.RawEquals(stored.GetAttr(name)) {
			return false
		}
	}
	return true
}

// hasNull reports whether a block has not been refreshed since it was stored as written. The SDK's plan fills it.
func hasNull(block cty.Value) bool {
	return slices.ContainsFunc(block.AsValueSlice(), cty.Value.IsNull)
}

// suppressed asks the set's DiffSuppressFunc, which has to answer for all blocks at once.
func (l *longSet) suppressed(prior, config cty.Value) (bool, error) {
	state, err := l.built.ShimInstanceStateFromValue(l.with(prior, nil))
	if err != nil {
		return false, err
	}
	state.RawState, state.RawConfig = prior, config
	return l.built.Schema[l.name].DiffSuppressFunc(l.name, "", "", l.built.Data(state)), nil
}

// refresh is the SDK's ReadResource. It is given no block of a long set.
func (s *server) refresh(
	ctx context.Context, request *tfprotov5.ReadResourceRequest,
) (_ *tfprotov5.ReadResourceResponse, err error) {
	l := s.longSetOf(request.TypeName)
	if l == nil {
		return s.GRPCProviderServer.ReadResource(ctx, request)
	}
	prior, blocks, ok := l.open(request.CurrentState)
	if !ok {
		return s.GRPCProviderServer.ReadResource(ctx, request)
	}
	short, withheld := *request, &tf.Withheld{Name: l.name, State: tf.NewConfig(prior)}
	if short.CurrentState, err = l.encode(prior, nil); err != nil {
		return nil, err
	}
	response, err := s.GRPCProviderServer.ReadResource(tf.Withhold(ctx, withheld), &short)
	if err != nil || response.NewState == nil || bytes.Equal(response.NewState.MsgPack, encodedNull) {
		return response, err
	}
	if withheld.Stored {
		if blocks, err = l.stored(withheld.Blocks); err != nil {
			return nil, err
		}
	}
	state, _, _ := l.open(response.NewState)
	response.NewState, err = l.encode(state, blocks)
	return response, err
}

// planChanges is the SDK's PlanResourceChange for an update. Of a long set, it is given only the blocks that change.
func (s *server) planChanges(
	ctx context.Context, request *tfprotov5.PlanResourceChangeRequest,
) (*tfprotov5.PlanResourceChangeResponse, error) {
	l := s.longSetOf(request.TypeName)
	if l == nil {
		return s.GRPCProviderServer.PlanResourceChange(ctx, request)
	}
	prior, kept, hasPrior := l.open(request.PriorState)
	proposed, wanted, hasProposed := l.open(request.ProposedNewState)
	config, _, hasConfig := l.open(request.Config)
	if !hasPrior || !hasProposed || !hasConfig || slices.ContainsFunc(kept, hasNull) {
		return s.GRPCProviderServer.PlanResourceChange(ctx, request)
	}
	var old, changed []cty.Value
	same, err := l.suppressed(prior, config)
	if err == nil && !same {
		kept, old, changed, err = l.compare(ctx, kept, wanted)
	}
	short := *request
	if err == nil {
		short.PriorState, err = l.encode(prior, old)
	}
	if err == nil {
		short.ProposedNewState, err = l.encode(proposed, changed)
	}
	if err != nil {
		return nil, err
	}
	ctx = tf.Withhold(ctx, &tf.Withheld{Name: l.name, State: tf.NewConfig(prior)})
	response, err := s.GRPCProviderServer.PlanResourceChange(ctx, &short)
	if err != nil || response.PlannedState == nil {
		return response, err
	}
	if bytes.Equal(response.PlannedState.MsgPack, short.PriorState.MsgPack) {
		response.PlannedState = request.PriorState
	} else if planned, blocks, ok := l.open(response.PlannedState); ok {
		response.PlannedState, err = l.encode(planned, slices.Concat(kept, blocks))
	}
	return response, err
}
