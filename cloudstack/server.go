package cloudstack

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"terraform-provider-cloudstack/cloudstack/internal/plugin"
	"terraform-provider-cloudstack/cloudstack/internal/query"
	"terraform-provider-cloudstack/cloudstack/internal/secrets"
	"terraform-provider-cloudstack/cloudstack/internal/siblings"
)

// Server returns a new, unconfigured provider as the CLI talks to it.
func Server() tfprotov5.ProviderServer { return serverOf(nil) }

// Join is [Server] for a process that a CLI has started, perhaps beside others. Call leave before the process ends.
func Join() (server func() tfprotov5.ProviderServer, leave func()) {
	member := siblings.Join()
	return func() tfprotov5.ProviderServer { return serverOf(member) }, member.Leave
}

func serverOf(member *siblings.Member) tfprotov5.ProviderServer {
	provider := Provider()
	return query.Server(secrets.Server(plugin.Server(provider, member), provider, member, EphemeralTypes), provider)
}
