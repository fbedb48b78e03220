// Package secrets serves what keeps secrets out of the state and the SDK lacks: ephemeral types, and the move of a
// secret to its write-only form.
package secrets

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/siblings"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Server adds both to the server of a provider. An ephemeral type is written as a data source, since it is read in the
// same way and differs only in what the CLI does with the result.
func Server(
	inner tfprotov5.ProviderServer, provider *schema.Provider, member *siblings.Member,
	ephemerals func() map[string]*schema.Resource,
) tfprotov5.ProviderServer {
	return &server{ProviderServer: inner, provider: provider, member: member, ephemerals: ephemerals}
}

type server struct {
	tfprotov5.ProviderServer
	provider   *schema.Provider
	member     *siblings.Member
	ephemerals func() map[string]*schema.Resource
}

// resource returns a resource type, or nil.
func (s *server) resource(typeName string) *schema.Resource { return s.provider.ResourcesMap[typeName] }

// asSources returns a server whose data sources are the ephemeral types.
func (s *server) asSources() *schema.GRPCProviderServer {
	sources := &schema.Provider{DataSourcesMap: s.ephemerals()}
	sources.SetMeta(s.provider.Meta())
	return schema.NewGRPCProviderServer(sources)
}

func (s *server) GetMetadata(
	ctx context.Context, request *tfprotov5.GetMetadataRequest,
) (*tfprotov5.GetMetadataResponse, error) {
	response, err := s.ProviderServer.GetMetadata(ctx, request)
	if err != nil {
		return nil, err
	}
	for name := range s.ephemerals() {
		response.EphemeralResources = append(response.EphemeralResources,
			tfprotov5.EphemeralResourceMetadata{TypeName: name})
	}
	return response, nil
}

func (s *server) GetProviderSchema(
	ctx context.Context, request *tfprotov5.GetProviderSchemaRequest,
) (*tfprotov5.GetProviderSchemaResponse, error) {
	response, err := s.ProviderServer.GetProviderSchema(ctx, request)
	if err != nil {
		return nil, err
	}
	sources, err := s.asSources().GetProviderSchema(ctx, request)
	if err != nil {
		return nil, err
	}
	response.EphemeralResourceSchemas = sources.DataSourceSchemas
	return response, nil
}

func (s *server) ValidateEphemeralResourceConfig(
	ctx context.Context, request *tfprotov5.ValidateEphemeralResourceConfigRequest,
) (*tfprotov5.ValidateEphemeralResourceConfigResponse, error) {
	response, err := s.asSources().ValidateDataSourceConfig(ctx,
		&tfprotov5.ValidateDataSourceConfigRequest{TypeName: request.TypeName, Config: request.Config})
	if err != nil {
		return nil, err
	}
	return &tfprotov5.ValidateEphemeralResourceConfigResponse{Diagnostics: response.Diagnostics}, nil
}

func (s *server) OpenEphemeralResource(
	ctx context.Context, request *tfprotov5.OpenEphemeralResourceRequest,
) (*tfprotov5.OpenEphemeralResourceResponse, error) {
	if meta, configured := s.provider.Meta().(*tf.Meta); configured {
		s.member.CatchUp(meta.Client.Forget)
	}
	response, err := s.asSources().ReadDataSource(ctx,
		&tfprotov5.ReadDataSourceRequest{TypeName: request.TypeName, Config: request.Config})
	if err != nil {
		return nil, err
	}
	return &tfprotov5.OpenEphemeralResourceResponse{Result: response.State, Diagnostics: response.Diagnostics}, nil
}

// CloseEphemeralResource has nothing to release, because opening only reads.
func (s *server) CloseEphemeralResource(
	context.Context, *tfprotov5.CloseEphemeralResourceRequest,
) (*tfprotov5.CloseEphemeralResourceResponse, error) {
	return &tfprotov5.CloseEphemeralResourceResponse{}, nil
}
