package tf

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Server returns the SDK's server for a provider, with generated configuration that leaves out read-only lists of
// objects, such as an instance's gpu. The SDK writes those, and Terraform then refuses its own output. It also keeps
// each resource's [memory].
func Server(provider *schema.Provider) tfprotov5.ProviderServer {
	return server{schema.NewGRPCProviderServer(provider), provider}
}

type server struct {
	*schema.GRPCProviderServer
	provider *schema.Provider
}

func (s server) GenerateResourceConfig(
	ctx context.Context, request *tfprotov5.GenerateResourceConfigRequest,
) (*tfprotov5.GenerateResourceConfigResponse, error) {
	response, err := s.GRPCProviderServer.GenerateResourceConfig(ctx, request)
	if err != nil || response.Config == nil {
		return response, err
	}
	resource := s.provider.ResourcesMap[request.TypeName]
	config, err := msgpack.Unmarshal(response.Config.MsgPack, resource.CoreConfigSchema().ImpliedType())
	if err != nil {
		return nil, err
	}
	values := config.AsValueMap()
	for name, attribute := range resource.Schema {
		if attribute.Computed && !attribute.Optional {
			values[name] = cty.NullVal(values[name].Type())
		}
	}
	response.Config.MsgPack, err = msgpack.Marshal(cty.ObjectVal(values), config.Type())
	return response, err
}
