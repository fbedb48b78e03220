// Package query serves what terraform query needs and the SDK lacks: an identity for every resource, and list blocks.
// Both rest on each type's own Import and Read, and on its [tf.Listing].
package query

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Server adds identities and list blocks to the server of a provider.
func Server(inner tfprotov5.ProviderServer, provider *schema.Provider) tfprotov5.ProviderServer {
	return &server{ProviderServer: inner, provider: provider}
}

type server struct {
	tfprotov5.ProviderServer
	provider *schema.Provider
}

var _ tfprotov5.ListResourceServer = (*server)(nil)

func (s *server) typeNames() []string { return slices.Sorted(maps.Keys(s.provider.ResourcesMap)) }

// resource returns a resource type, or nil.
func (s *server) resource(typeName string) *schema.Resource { return s.provider.ResourcesMap[typeName] }

func (s *server) GetMetadata(
	ctx context.Context, request *tfprotov5.GetMetadataRequest,
) (*tfprotov5.GetMetadataResponse, error) {
	response, err := s.ProviderServer.GetMetadata(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, name := range s.typeNames() {
		if len(kindsOf(tf.Describe(s.resource(name)))) > 0 {
			response.ListResources = append(response.ListResources, tfprotov5.ListResourceMetadata{TypeName: name})
		}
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
	response.ListResourceSchemas = map[string]*tfprotov5.Schema{}
	for _, name := range s.typeNames() {
		if arguments := Arguments(s.resource(name)); arguments != nil {
			response.ListResourceSchemas[name] = &tfprotov5.Schema{Block: blockOf(arguments)}
		}
	}
	return response, nil
}

func failure(summary string, err error) []*tfprotov5.Diagnostic {
	return []*tfprotov5.Diagnostic{{Severity: tfprotov5.DiagnosticSeverityError, Summary: summary, Detail: err.Error()}}
}

func warning(summary, detail string) []*tfprotov5.Diagnostic {
	return []*tfprotov5.Diagnostic{{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: summary, Detail: detail}}
}
