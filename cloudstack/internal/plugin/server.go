// Package plugin serves what the SDK does not: private state, warnings in a plan, and the plan of a destroy.
package plugin

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/siblings"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Server returns a provider as the CLI talks to it. member is nil if no CLI has started the process.
func Server(provider *schema.Provider, member *siblings.Member) tfprotov5.ProviderServer {
	return &server{GRPCProviderServer: schema.NewGRPCProviderServer(provider), provider: provider, member: member}
}

type server struct {
	*schema.GRPCProviderServer
	provider *schema.Provider
	member   *siblings.Member
	// types maps the name of a resource type to its cty.Type, which the SDK would work out again for each request.
	types sync.Map
	// kept maps the type and ID of each object that the plan keeps so far to its encoded state.
	kept sync.Map
}

func (s *server) typeOf(typeName string) cty.Type {
	entry, known := s.types.Load(typeName)
	if !known {
		entry = s.provider.ResourcesMap[typeName].CoreConfigSchema().ImpliedType()
		s.types.Store(typeName, entry)
	}
	objectType, _ := entry.(cty.Type)
	return objectType
}

func (s *server) decode(typeName string, encoded *tfprotov5.DynamicValue) (cty.Value, error) {
	return msgpack.Unmarshal(encoded.MsgPack, s.typeOf(typeName))
}

func (s *server) GetMetadata(
	ctx context.Context, request *tfprotov5.GetMetadataRequest,
) (*tfprotov5.GetMetadataResponse, error) {
	response, err := s.GRPCProviderServer.GetMetadata(ctx, request)
	if err == nil {
		response.ServerCapabilities.PlanDestroy = true
	}
	return response, err
}

func (s *server) GetProviderSchema(
	ctx context.Context, request *tfprotov5.GetProviderSchemaRequest,
) (*tfprotov5.GetProviderSchemaResponse, error) {
	response, err := s.GRPCProviderServer.GetProviderSchema(ctx, request)
	if err == nil {
		response.ServerCapabilities.PlanDestroy = true
	}
	return response, err
}

// PrepareProviderConfig hides the resource types from the SDK, which would check all their schemas at every start. A
// test does that.
func (s *server) PrepareProviderConfig(
	ctx context.Context, request *tfprotov5.PrepareProviderConfigRequest,
) (*tfprotov5.PrepareProviderConfigResponse, error) {
	bare := &schema.Provider{Schema: s.provider.Schema}
	return schema.NewGRPCProviderServer(bare).PrepareProviderConfig(ctx, request)
}

func (s *server) ImportResourceState(
	ctx context.Context, request *tfprotov5.ImportResourceStateRequest,
) (*tfprotov5.ImportResourceStateResponse, error) {
	response, err := s.GRPCProviderServer.ImportResourceState(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, imported := range response.ImportedResources {
		if imported.Private, err = withEntries(imported.Private, &tf.Memory{Imported: true}, ""); err != nil {
			return nil, err
		}
	}
	return response, nil
}

func (s *server) ReadResource(
	ctx context.Context, request *tfprotov5.ReadResourceRequest,
) (*tfprotov5.ReadResourceResponse, error) {
	m := openPrivate(request.Private).memory()
	m.Adoptable = nil
	response, err := s.refresh(tf.Remember(ctx, m), request)
	if err != nil || response.NewState == nil {
		return response, err
	}
	if !bytes.Equal(request.CurrentState.MsgPack, response.NewState.MsgPack) {
		before, err := s.decode(request.TypeName, request.CurrentState)
		if err != nil {
			return nil, err
		}
		after, err := s.decode(request.TypeName, response.NewState)
		if err != nil {
			return nil, err
		}
		if !before.IsNull() && !after.IsNull() {
			noteDrift(m, s.provider.ResourcesMap[request.TypeName].Schema, before.AsValueMap(), after.AsValueMap())
		}
	}
	response.Private, err = withEntries(response.Private, m, "")
	return response, err
}

func (s *server) ReadDataSource(
	ctx context.Context, request *tfprotov5.ReadDataSourceRequest,
) (*tfprotov5.ReadDataSourceResponse, error) {
	if meta := s.meta(); meta != nil {
		s.member.CatchUp(meta.Client.Forget)
	}
	return s.GRPCProviderServer.ReadDataSource(ctx, request)
}

func (s *server) ApplyResourceChange(
	ctx context.Context, request *tfprotov5.ApplyResourceChangeRequest,
) (*tfprotov5.ApplyResourceChangeResponse, error) {
	// The CLI starts what depends on this resource only after the answer.
	defer s.member.Announce()
	planned := openPrivate(request.PlannedPrivate)
	deleting := bytes.Equal(request.PlannedState.MsgPack, encodedNull)
	if deleting && planned.priorID() != "" {
		ctx = tf.BeforeRecreation(ctx)
	}
	if encoded := planned.successor(); deleting && encoded != nil {
		config, err := s.decode(request.TypeName, &tfprotov5.DynamicValue{MsgPack: encoded})
		if err != nil {
			return nil, err
		}
		ctx = tf.WithSuccessor(ctx, tf.NewConfig(config))
	}
	response, err := s.GRPCProviderServer.ApplyResourceChange(ctx, request)
	if err != nil {
		return nil, err
	}
	m := planned.memory()
	if !failed(response.Diagnostics) {
		m = &tf.Memory{Checked: m.Checked}
	}
	response.Private, err = withEntries(response.Private, m, "")
	return response, err
}

func failed(diagnostics []*tfprotov5.Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d *tfprotov5.Diagnostic) bool {
		return d.Severity == tfprotov5.DiagnosticSeverityError
	})
}
