// Package cloudstack is the provider: its arguments, and its table of resources and data sources.
package cloudstack

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/settings"
)

// Provider returns a new, unconfigured provider.
func Provider() *schema.Provider {
	return &schema.Provider{
		Schema:               settings.Schema(),
		ConfigureContextFunc: settings.Configure,
		ResourcesMap:         map[string]*schema.Resource{
			// GPUs

			// Offerings

			// Instances

			// Disks, templates, keys and groups

			// Networks and VPCs

			// Public addresses and security groups

			// Kubernetes

			// Tenancy
		},
		DataSourcesMap: map[string]*schema.Resource{
			// GPUs

			// Offerings

			// Zones and hosts

			// Instances

			// Disks, templates, keys and groups

			// Networks and VPCs

			// Public addresses and security groups

			// Kubernetes

			// Tenancy
		},
	}
}
