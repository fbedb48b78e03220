package tf

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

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
	m.Adoptable = nil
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
