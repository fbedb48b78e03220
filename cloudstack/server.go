package cloudstack

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"terraform-provider-cloudstack/cloudstack/internal/plugin"
	"terraform-provider-cloudstack/cloudstack/internal/query"
	"terraform-provider-cloudstack/cloudstack/internal/secrets"
)

// Server returns a new, unconfigured provider as the CLI talks to it.
func Server() tfprotov5.ProviderServer {
	provider := Provider()
	return query.Server(secrets.Server(plugin.Server(provider), provider, EphemeralTypes), provider)
}
