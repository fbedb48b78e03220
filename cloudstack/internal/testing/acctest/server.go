package acctest

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/settings"
)

// Configure points a provider at the cloud, for a test that speaks to it without a CLI.
func (c *Cloud) Configure(server tfprotov5.ProviderServer) tfprotov5.ProviderServer {
	c.t.Helper()
	block := schema.InternalMap(settings.Schema()).CoreConfigSchema()
	config, err := block.CoerceValue(cty.ObjectVal(map[string]cty.Value{
		"api_url": cty.StringVal(c.URL), "api_key": cty.StringVal(c.APIKey), "secret_key": cty.StringVal(c.SecretKey),
	}))
	require.NoError(c.t, err)
	encoded, err := msgpack.Marshal(config, block.ImpliedType())
	require.NoError(c.t, err)
	configured, err := server.ConfigureProvider(c.t.Context(),
		&tfprotov5.ConfigureProviderRequest{Config: &tfprotov5.DynamicValue{MsgPack: encoded}})
	require.NoError(c.t, err)
	require.Empty(c.t, configured.Diagnostics)
	return server
}
