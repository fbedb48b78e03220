package plugin

import (
	"bytes"
	"context"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// encodedNull is a null value in MessagePack.
var encodedNull = []byte{0xc0}

// PlanResourceChange adds a plan's warnings to the SDK's answer.
//
// The CLI plans a replacement in two calls: one as an update, and one as a creation. The second gets the private state
// that the first planned, which is how it is told from a plain creation. The CLI shows no warning of the second call.
func (s *server) PlanResourceChange(
	ctx context.Context, request *tfprotov5.PlanResourceChangeRequest,
) (*tfprotov5.PlanResourceChangeResponse, error) {
	meta := s.meta()
	if meta == nil || s.provider.ResourcesMap[request.TypeName] == nil {
		return s.GRPCProviderServer.PlanResourceChange(ctx, request)
	}
	defer meta.Working()()
	s.member.CatchUp(meta.Client.Forget)
	prior, err := s.decode(request.TypeName, request.PriorState)
	if err != nil {
		return nil, err
	}
	var warnings diag.Diagnostics
	ctx = tf.CollectWarnings(ctx, &warnings)
	var response *tfprotov5.PlanResourceChangeResponse
	switch {
	case bytes.Equal(request.ProposedNewState.MsgPack, encodedNull):
		response, err = s.planDestroy(ctx, request, prior)
	case prior.IsNull():
		response, err = s.planCreate(ctx, request)
	default:
		response, err = s.planUpdate(ctx, request, prior)
	}
	if err == nil {
		err = s.finishChange(request, prior, response.PlannedState)
	}
	// An apply plans each resource again just before its turn. By then the warnings are old, or only partly true.
	if err != nil || meta.Client.HasWritten() {
		return response, err
	}
	for _, warning := range warnings {
		response.Diagnostics = append(response.Diagnostics, &tfprotov5.Diagnostic{
			Severity: tfprotov5.DiagnosticSeverityWarning, Summary: warning.Summary, Detail: warning.Detail,
		})
	}
	return response, nil
}

// finishChange corrects the planned state of a creation or an update, and tells the checks of the whole plan about it.
func (s *server) finishChange(
	request *tfprotov5.PlanResourceChangeRequest, prior cty.Value, encoded *tfprotov5.DynamicValue,
) error {
	if encoded == nil || bytes.Equal(encoded.MsgPack, request.PriorState.MsgPack) {
		return nil
	}
	planned, err := s.decode(request.TypeName, encoded)
	if err != nil || planned.IsNull() || planned.RawEquals(prior) {
		return err
	}
	config, err := s.decode(request.TypeName, request.Config)
	if err != nil {
		return err
	}
	s.meta().NoteChange(request.TypeName, tf.PlannedChange{Prior: tf.NewConfig(prior), Config: tf.NewConfig(config)})
	encoded.MsgPack, err = msgpack.Marshal(keepNullEntries(prior, config, planned), s.typeOf(request.TypeName))
	return err
}

func (s *server) meta() *tf.Meta {
	meta, _ := s.provider.Meta().(*tf.Meta)
	return meta
}

func (s *server) planDelete(ctx context.Context, typeName string, state cty.Value) {
	hook, meta := tf.Describe(s.provider.ResourcesMap[typeName]).PlanDelete, s.meta()
	if hook != nil && !state.IsNull() && meta.Client.Configured() {
		hook(ctx, tf.NewConfig(state), meta)
	}
}

func (s *server) planDestroy(
	ctx context.Context, request *tfprotov5.PlanResourceChangeRequest, prior cty.Value,
) (*tfprotov5.PlanResourceChangeResponse, error) {
	response, err := s.GRPCProviderServer.PlanResourceChange(ctx, request)
	if err != nil {
		return nil, err
	}
	if check := tf.Describe(s.provider.ResourcesMap[request.TypeName]).CheckDelete; check != nil && !prior.IsNull() {
		if refusal := check(tf.NewConfig(prior), s.meta()); refusal != nil {
			response.Diagnostics = append(response.Diagnostics,
				&tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityError, Summary: refusal.Error()})
			return response, nil
		}
	}
	s.planDelete(ctx, request.TypeName, prior)
	return response, nil
}

func (s *server) planCreate(
	ctx context.Context, request *tfprotov5.PlanResourceChangeRequest,
) (*tfprotov5.PlanResourceChangeResponse, error) {
	id, recreated := openPrivate(request.PriorPrivate).priorID(), ""
	if id != "" {
		ctx = tf.InPlaceOf(ctx, id)
		// With -replace, the first call could not know that the object goes.
		if entry, kept := s.kept.LoadAndDelete(request.TypeName + " " + id); kept {
			encoded, _ := entry.(*tfprotov5.DynamicValue)
			state, err := s.decode(request.TypeName, encoded)
			if err != nil {
				return nil, err
			}
			s.planDelete(ctx, request.TypeName, state)
			recreated = id
		}
	}
	response, err := s.GRPCProviderServer.PlanResourceChange(ctx, request)
	if err != nil {
		return nil, err
	}
	r := tf.Describe(s.provider.ResourcesMap[request.TypeName])
	m := &tf.Memory{Checked: r.RefusesIgnored}
	response.PlannedPrivate, err = withEntries(response.PlannedPrivate, m, recreated)
	if err == nil && id == "" && r.Resumes {
		response.PlannedPrivate, err = withSuccessor(response.PlannedPrivate, request.Config.MsgPack)
	}
	return response, err
}

func (s *server) planUpdate(
	ctx context.Context, request *tfprotov5.PlanResourceChangeRequest, prior cty.Value,
) (*tfprotov5.PlanResourceChangeResponse, error) {
	m, id := openPrivate(request.PriorPrivate).memory(), tf.NewConfig(prior).String("id")
	adopted, err := s.adopt(request, prior, m.Adoptable)
	if err != nil {
		return nil, err
	}
	response, err := s.planChanges(tf.Remember(ctx, m), adopted)
	if err != nil || response.PlannedState == nil {
		return response, err
	}
	if adopted != request && bytes.Equal(response.PlannedState.MsgPack, adopted.PriorState.MsgPack) {
		response.PlannedState = request.PriorState
	}
	if len(response.RequiresReplace) > 0 {
		s.planDelete(ctx, request.TypeName, prior)
	} else {
		s.kept.Store(request.TypeName+" "+id, request.PriorState)
	}
	response.PlannedPrivate, err = withEntries(response.PlannedPrivate, m, id)
	return response, err
}

// adopt returns the request as if the prior state had the configured values of the arguments. See [tf.Adopt].
func (s *server) adopt(
	request *tfprotov5.PlanResourceChangeRequest, prior cty.Value, arguments map[string]string,
) (*tfprotov5.PlanResourceChangeRequest, error) {
	if len(arguments) == 0 {
		return request, nil
	}
	config, err := s.decode(request.TypeName, request.Config)
	if err != nil {
		return nil, err
	}
	adopted := *request
	adopted.PriorState = &tfprotov5.DynamicValue{}
	values := withAdopted(prior.AsValueMap(), config.AsValueMap(), arguments)
	adopted.PriorState.MsgPack, err = msgpack.Marshal(cty.ObjectVal(values), s.typeOf(request.TypeName))
	return &adopted, err
}

func withAdopted(prior, config map[string]cty.Value, arguments map[string]string) map[string]cty.Value {
	for path, only := range arguments {
		name, key, isEntry := strings.Cut(path, ".")
		switch written := tf.NewConfig(config[name]); {
		case !written.Has("") || !written.Known(""):
		case !isEntry && (only == "" || only == written.String("") || only == strconv.Itoa(written.Int(""))):
			prior[name] = config[name]
		case isEntry && only != "" && written.StringMap("")[key] == only:
			entries := map[string]cty.Value{key: cty.StringVal(only)}
			if !prior[name].IsNull() {
				entries = tf.Merge(prior[name].AsValueMap(), entries)
			}
			prior[name] = cty.MapVal(entries)
		}
	}
	return prior
}
