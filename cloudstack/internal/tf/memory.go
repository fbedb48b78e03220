package tf

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A memory is what refreshes have learned about a resource since its last successful apply. It lives in the private
// part of the state, which the SDK does not offer to resources.
type memory struct {
	// Drifted names the arguments that have changed outside Terraform.
	Drifted []string `json:"drifted,omitempty"`
	// Imported is set from an import to the first update, and Adoptable holds what [Adopt] was given.
	Imported  bool              `json:"imported,omitempty"`
	Adoptable map[string]string `json:"adoptable,omitempty"`

	postponed []error
}

type memoryKey struct{}

func memoryOf(ctx context.Context) *memory {
	if m, ok := ctx.Value(memoryKey{}).(*memory); ok {
		return m
	}
	return &memory{}
}

// UnlessDrifted returns a plan's refusal of a change to the arguments, or postpones it if the change puts back one that
// drifted. See [Postpone].
func UnlessDrifted(ctx context.Context, d *schema.ResourceDiff, refusal error, arguments ...string) error {
	drifted := memoryOf(ctx).Drifted
	if refusal == nil || !slices.ContainsFunc(arguments, func(name string) bool { return slices.Contains(drifted, name) && Changing(d, name) }) {
		return refusal
	}
	Postpone(ctx, refusal)
	return nil
}

// Postpone shows a refusal as a warning of the plan; the Update has to repeat it. It is for one that no edit of the
// configuration caused. The CLI makes an ordinary plan before every destroy, which an error would block.
func Postpone(ctx context.Context, refusal error) {
	m := memoryOf(ctx)
	m.postponed = append(m.postponed, refusal)
}

// Imported reports whether the resource that is being refreshed was imported, and has not been updated since.
func Imported(ctx context.Context) bool { return memoryOf(ctx).Imported }

// Adopt, in a Read, names arguments that an import cannot fill. Until the first update, which stores them, the value in
// the configuration is no change: any value for "", and otherwise that one alone. "details.key" names an entry of a map.
// Only the configuration has the value meanwhile, so this does not suit an argument that a Delete needs.
func Adopt(ctx context.Context, arguments map[string]string) {
	if m := memoryOf(ctx); m.Imported {
		m.Adoptable = arguments
	}
}

const privateKey = "cloudstack"

// recall is empty for private state that another provider wrote.
func recall(private []byte) *memory {
	var entries map[string]json.RawMessage
	m := &memory{}
	if json.Unmarshal(private, &entries) == nil {
		_ = json.Unmarshal(entries[privateKey], m)
	}
	return m
}

// storeIn returns the private state with the memory beside the SDK's own entries.
func (m *memory) storeIn(private []byte) ([]byte, error) {
	var entries map[string]json.RawMessage
	if len(private) > 0 {
		if err := json.Unmarshal(private, &entries); err != nil {
			return nil, err
		}
	}
	if len(m.Drifted) == 0 && !m.Imported {
		if entries[privateKey] == nil {
			return private, nil
		}
		delete(entries, privateKey)
		return json.Marshal(entries)
	}
	own, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return json.Marshal(Merge(entries, map[string]json.RawMessage{privateKey: own}))
}

// decode returns the attributes of states or configurations of one resource type; nil for a null one.
func (s server) decode(typeName string, values ...*tfprotov5.DynamicValue) (objects []map[string]cty.Value, kind cty.Type, err error) {
	kind = s.provider.ResourcesMap[typeName].CoreConfigSchema().ImpliedType()
	objects = make([]map[string]cty.Value, len(values))
	for i, encoded := range values {
		value, err := msgpack.Unmarshal(encoded.MsgPack, kind)
		if err != nil {
			return nil, kind, err
		}
		if !value.IsNull() {
			objects[i] = value.AsValueMap()
		}
	}
	return objects, kind, nil
}

func (s server) ImportResourceState(
	ctx context.Context, request *tfprotov5.ImportResourceStateRequest,
) (*tfprotov5.ImportResourceStateResponse, error) {
	response, err := s.GRPCProviderServer.ImportResourceState(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, imported := range response.ImportedResources {
		if imported.Private, err = (&memory{Imported: true}).storeIn(imported.Private); err != nil {
			return nil, err
		}
	}
	return response, nil
}

func (s server) ReadResource(ctx context.Context, request *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	m := recall(request.Private)
	response, err := s.GRPCProviderServer.ReadResource(context.WithValue(ctx, memoryKey{}, m), request)
	if err != nil || response.NewState == nil {
		return response, err
	}
	if !bytes.Equal(request.CurrentState.MsgPack, response.NewState.MsgPack) {
		states, _, err := s.decode(request.TypeName, request.CurrentState, response.NewState)
		if err != nil {
			return nil, err
		}
		m.noteDrift(s.provider.ResourcesMap[request.TypeName].Schema, states[0], states[1])
	}
	response.Private, err = m.storeIn(response.Private)
	return response, err
}

// noteDrift leaves out what a refresh fills in for the first time, after an import or in the official provider's state.
func (m *memory) noteDrift(attributes Schema, before, after map[string]cty.Value) {
	var drifted []string
	for name, attribute := range attributes {
		old, now := Config{before[name]}, Config{after[name]}
		switch {
		case attribute.Required && !old.Has(""):
			return
		case !attribute.Required && !attribute.Optional, attribute.Computed && !old.Has(""):
		case (old.Given("") || now.Given("")) && (!old.Has("") || !now.Has("") || !old.value.RawEquals(now.value)):
			drifted = append(drifted, name)
		}
	}
	m.Drifted = slices.Compact(slices.Sorted(slices.Values(append(m.Drifted, drifted...))))
}

func (s server) PlanResourceChange(
	ctx context.Context, request *tfprotov5.PlanResourceChangeRequest,
) (*tfprotov5.PlanResourceChangeResponse, error) {
	m := recall(request.PriorPrivate)
	adopted, err := s.adopt(request, m.Adoptable)
	if err != nil {
		return nil, err
	}
	response, err := s.GRPCProviderServer.PlanResourceChange(context.WithValue(ctx, memoryKey{}, m), adopted)
	if err != nil || response.PlannedState == nil {
		return response, err
	}
	if adopted != request && bytes.Equal(response.PlannedState.MsgPack, adopted.PriorState.MsgPack) {
		response.PlannedState = request.PriorState
	}
	for _, refusal := range m.postponed {
		response.Diagnostics = append(response.Diagnostics, &tfprotov5.Diagnostic{
			Severity: tfprotov5.DiagnosticSeverityWarning, Summary: "A change made outside Terraform cannot be undone",
			Detail: "Applying this update will fail: " + refusal.Error() + ".",
		})
	}
	response.PlannedPrivate, err = m.storeIn(response.PlannedPrivate)
	return response, err
}

// adopt returns the request as if the prior state had the configured values of the arguments.
func (s server) adopt(request *tfprotov5.PlanResourceChangeRequest, arguments map[string]string) (*tfprotov5.PlanResourceChangeRequest, error) {
	if len(arguments) == 0 {
		return request, nil
	}
	objects, kind, err := s.decode(request.TypeName, request.PriorState, request.Config)
	if err != nil || objects[0] == nil {
		return request, err
	}
	prior := objects[0]
	for path, only := range arguments {
		name, key, isEntry := strings.Cut(path, ".")
		switch written := (Config{objects[1][name]}); {
		case !written.Has("") || !written.Known(""):
		case !isEntry && (only == "" || written.String("") == only):
			prior[name] = written.value
		case isEntry && only != "" && written.StringMap("")[key] == only:
			entries := map[string]cty.Value{key: cty.StringVal(only)}
			if !prior[name].IsNull() {
				entries = Merge(prior[name].AsValueMap(), entries)
			}
			prior[name] = cty.MapVal(entries)
		}
	}
	adopted := *request
	adopted.PriorState = &tfprotov5.DynamicValue{}
	adopted.PriorState.MsgPack, err = msgpack.Marshal(cty.ObjectVal(prior), kind)
	return &adopted, err
}

func (s server) ApplyResourceChange(
	ctx context.Context, request *tfprotov5.ApplyResourceChangeRequest,
) (*tfprotov5.ApplyResourceChangeResponse, error) {
	response, err := s.GRPCProviderServer.ApplyResourceChange(ctx, request)
	if err != nil {
		return nil, err
	}
	m := &memory{}
	if slices.ContainsFunc(response.Diagnostics, func(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError }) {
		m = recall(request.PlannedPrivate)
	}
	response.Private, err = m.storeIn(response.Private)
	return response, err
}
