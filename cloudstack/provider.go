// Package cloudstack is the provider: its arguments, and its table of resources and data sources.
package cloudstack

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/gpu"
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
			"cloudstack_gpu_card":      gpu.CardSource(),
			"cloudstack_gpu_cards":     gpu.CardsSource(),
			"cloudstack_vgpu_profile":  gpu.ProfileSource(),
			"cloudstack_vgpu_profiles": gpu.ProfilesSource(),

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
