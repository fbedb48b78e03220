package plugin

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// GenerateResourceConfig leaves out read-only lists of objects, such as an instance's gpu. The SDK writes those, and
// Terraform then refuses its own output. It also leaves out a value that only the server can give to an argument.
func (s *server) GenerateResourceConfig(
	ctx context.Context, request *tfprotov5.GenerateResourceConfigRequest,
) (*tfprotov5.GenerateResourceConfigResponse, error) {
	response, err := s.GRPCProviderServer.GenerateResourceConfig(ctx, request)
	if err != nil || response.Config == nil {
		return response, err
	}
	config, err := s.decode(request.TypeName, response.Config)
	if err != nil {
		return nil, err
	}
	values := config.AsValueMap()
	for _, name := range tf.Describe(s.provider.ResourcesMap[request.TypeName]).NotGenerated {
		values[name] = cty.NullVal(values[name].Type())
	}
	for name, attribute := range s.provider.ResourcesMap[request.TypeName].Schema {
		if attribute.Computed && (!attribute.Optional || isOnlyReported(attribute, values[name])) {
			values[name] = cty.NullVal(values[name].Type())
		}
	}
	response.Config.MsgPack, err = msgpack.Marshal(cty.ObjectVal(values), config.Type())
	return response, err
}

// isOnlyReported reports whether an argument holds text that nobody may write, such as the state "Alert".
func isOnlyReported(argument *schema.Schema, value cty.Value) bool {
	return argument.ValidateDiagFunc != nil && value.Type() == cty.String && !value.IsNull() &&
		argument.ValidateDiagFunc(value.AsString(), nil).HasError()
}
