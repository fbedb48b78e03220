// Package cloudstack is the provider: its arguments, and its table of resources and data sources.
package cloudstack

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/service/acl"
	"terraform-provider-cloudstack/cloudstack/internal/service/address"
	"terraform-provider-cloudstack/cloudstack/internal/service/affinity"
	"terraform-provider-cloudstack/cloudstack/internal/service/compute"
	"terraform-provider-cloudstack/cloudstack/internal/service/gpu"
	"terraform-provider-cloudstack/cloudstack/internal/service/image"
	"terraform-provider-cloudstack/cloudstack/internal/service/infrastructure"
	"terraform-provider-cloudstack/cloudstack/internal/service/keypair"
	"terraform-provider-cloudstack/cloudstack/internal/service/kubernetes"
	"terraform-provider-cloudstack/cloudstack/internal/service/network"
	"terraform-provider-cloudstack/cloudstack/internal/service/offering"
	"terraform-provider-cloudstack/cloudstack/internal/service/securitygroup"
	"terraform-provider-cloudstack/cloudstack/internal/service/storage"
	"terraform-provider-cloudstack/cloudstack/internal/service/tenancy"
	"terraform-provider-cloudstack/cloudstack/internal/service/userdata"
	"terraform-provider-cloudstack/cloudstack/internal/settings"
)

// Provider returns a new, unconfigured provider.
func Provider() *schema.Provider {
	provider := &schema.Provider{
		Schema: settings.Schema(), ConfigureContextFunc: settings.Configure, ResourcesMap: types{},
		DataSourcesMap: types{},
	}
	for _, group := range Groups() {
		maps.Copy(provider.ResourcesMap, group.Resources)
		maps.Copy(provider.DataSourcesMap, group.Sources)
	}
	return provider
}

type types = map[string]*schema.Resource

// A Group holds the resources and data sources that the manual lists under one subcategory.
type Group struct {
	Subcategory        string
	Resources, Sources types
}

// Groups returns every resource and data source.
func Groups() []Group { return append(groups(), more...) }

var more []Group

func groups() []Group {
	return []Group{
		{
			Subcategory: "GPUs",
			Resources: types{
				"cloudstack_gpu_card":      gpu.Card(),
				"cloudstack_vgpu_profile":  gpu.Profile(),
				"cloudstack_gpu_device":    gpu.Device(),
				"cloudstack_gpu_discovery": gpu.Discovery(),
			},
			Sources: types{
				"cloudstack_gpu_card":      gpu.CardSource(),
				"cloudstack_gpu_cards":     gpu.CardsSource(),
				"cloudstack_vgpu_profile":  gpu.ProfileSource(),
				"cloudstack_vgpu_profiles": gpu.ProfilesSource(),
				"cloudstack_gpu_devices":   gpu.DevicesSource(),
				"cloudstack_gpu_capacity":  gpu.CapacitySource(),
			},
		},
		{
			Subcategory: "Offerings",
			Resources: types{
				"cloudstack_service_offering":               offering.Service(),
				"cloudstack_service_offering_constrained":   offering.Constrained(),
				"cloudstack_service_offering_fixed":         offering.Fixed(),
				"cloudstack_service_offering_unconstrained": offering.Unconstrained(),
				"cloudstack_disk_offering":                  offering.Disk(),
			},
			Sources: types{
				"cloudstack_service_offering":  offering.ServiceSource(),
				"cloudstack_service_offerings": offering.ServicesSource(),
				"cloudstack_disk_offering":     offering.DiskSource(),
			},
		},
		{
			Subcategory: "Infrastructure",
			Sources: types{
				"cloudstack_zone": infrastructure.ZoneSource(),
			},
		},
		{
			Subcategory: "Instances",
			Resources: types{
				"cloudstack_instance":            compute.Instance(),
				"cloudstack_nic":                 compute.NIC(),
				"cloudstack_secondary_ipaddress": compute.SecondaryIPAddress(),
				"cloudstack_affinity_group":      affinity.Group(),
				"cloudstack_ssh_keypair":         keypair.SSHKeyPair(),
				"cloudstack_user_data":           userdata.UserData(),
			},
			Sources: types{
				"cloudstack_instance":    compute.InstanceSource(),
				"cloudstack_instances":   compute.InstancesSource(),
				"cloudstack_ssh_keypair": keypair.SSHKeyPairSource(),
				"cloudstack_user_data":   userdata.UserDataSource(),
			},
		},
		{
			Subcategory: "Storage",
			Resources: types{
				"cloudstack_attach_volume": storage.AttachVolume(),
				"cloudstack_disk":          storage.Disk(),
				"cloudstack_volume":        storage.Volume(),
			},
			Sources: types{
				"cloudstack_volume": storage.VolumeSource(),
			},
		},
		{
			Subcategory: "Images",
			Resources: types{
				"cloudstack_template": image.Template(),
			},
			Sources: types{
				"cloudstack_template": image.TemplateSource(),
			},
		},
		{
			Subcategory: "Networks",
			Resources: types{
				"cloudstack_network": network.Network(),
				"cloudstack_vpc":     network.VPC(),
			},
			Sources: types{
				"cloudstack_network":          network.NetworkSource(),
				"cloudstack_network_offering": network.OfferingSource(),
				"cloudstack_vpc":              network.VPCSource(),
				"cloudstack_vpc_offering":     network.VPCOfferingSource(),
			},
		},
		{
			Subcategory: "Public addresses",
			Resources: types{
				"cloudstack_egress_firewall":   address.EgressFirewall(),
				"cloudstack_firewall":          address.Firewall(),
				"cloudstack_ipaddress":         address.IPAddress(),
				"cloudstack_loadbalancer_rule": address.LoadBalancerRule(),
				"cloudstack_port_forward":      address.PortForward(),
				"cloudstack_static_nat":        address.StaticNAT(),
			},
			Sources: types{
				"cloudstack_ipaddress": address.IPAddressSource(),
			},
		},
		{
			Subcategory: "ACLs and security groups",
			Resources: types{
				"cloudstack_network_acl":         acl.List(),
				"cloudstack_network_acl_rule":    acl.Rules(),
				"cloudstack_network_acl_ruleset": acl.Ruleset(),
				"cloudstack_security_group":      securitygroup.Group(),
				"cloudstack_security_group_rule": securitygroup.Rules(),
			},
		},
		{
			Subcategory: "Kubernetes",
			Resources: types{
				"cloudstack_kubernetes_cluster": kubernetes.Cluster(),
				"cloudstack_kubernetes_version": kubernetes.Version(),
			},
			Sources: types{
				"cloudstack_kubernetes_cluster_config": kubernetes.ClusterConfigSource(),
				"cloudstack_kubernetes_version":        kubernetes.VersionSource(),
			},
		},
		{
			Subcategory: "Tenancy",
			Resources: types{
				"cloudstack_account":        tenancy.Account(),
				"cloudstack_domain":         tenancy.Domain(),
				"cloudstack_limits":         tenancy.Limits(),
				"cloudstack_project":        tenancy.Project(),
				"cloudstack_project_member": tenancy.ProjectMember(),
				"cloudstack_user":           tenancy.User(),
				"cloudstack_user_keys":      tenancy.UserKeys(),
			},
			Sources: types{
				"cloudstack_account": tenancy.AccountSource(),
				"cloudstack_domain":  tenancy.DomainSource(),
				"cloudstack_limits":  tenancy.LimitsSource(),
				"cloudstack_project": tenancy.ProjectSource(),
				"cloudstack_role":    tenancy.RoleSource(),
				"cloudstack_user":    tenancy.UserSource(),
			},
		},
	}
}
