package cloudstack

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"terraform-provider-cloudstack/cloudstack/internal/plugin"
)

// Server returns a new, unconfigured provider as the CLI talks to it.
func Server() tfprotov5.ProviderServer { return plugin.Server(Provider()) }
