// Package cloudstack is the provider: its arguments, and its table of resources and data sources.
package cloudstack

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/service/acl"
	"terraform-provider-cloudstack/cloudstack/internal/service/address"
	"terraform-provider-cloudstack/cloudstack/internal/service/affinity"
	"terraform-provider-cloudstack/cloudstack/internal/service/autoscale"
	"terraform-provider-cloudstack/cloudstack/internal/service/backup"
	"terraform-provider-cloudstack/cloudstack/internal/service/certificate"
	"terraform-provider-cloudstack/cloudstack/internal/service/compute"
	"terraform-provider-cloudstack/cloudstack/internal/service/configuration"
	"terraform-provider-cloudstack/cloudstack/internal/service/gpu"
	"terraform-provider-cloudstack/cloudstack/internal/service/host"
	"terraform-provider-cloudstack/cloudstack/internal/service/image"
	"terraform-provider-cloudstack/cloudstack/internal/service/infrastructure"
	"terraform-provider-cloudstack/cloudstack/internal/service/keypair"
	"terraform-provider-cloudstack/cloudstack/internal/service/kubernetes"
	"terraform-provider-cloudstack/cloudstack/internal/service/network"
	"terraform-provider-cloudstack/cloudstack/internal/service/objectstorage"
	"terraform-provider-cloudstack/cloudstack/internal/service/offering"
	"terraform-provider-cloudstack/cloudstack/internal/service/quota"
	"terraform-provider-cloudstack/cloudstack/internal/service/schedule"
	"terraform-provider-cloudstack/cloudstack/internal/service/securitygroup"
	"terraform-provider-cloudstack/cloudstack/internal/service/sharedfs"
	"terraform-provider-cloudstack/cloudstack/internal/service/snapshot"
	"terraform-provider-cloudstack/cloudstack/internal/service/storage"
	"terraform-provider-cloudstack/cloudstack/internal/service/tenancy"
	"terraform-provider-cloudstack/cloudstack/internal/service/userdata"
	"terraform-provider-cloudstack/cloudstack/internal/service/vpclink"
	"terraform-provider-cloudstack/cloudstack/internal/service/vpn"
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
func Groups() []Group {
	return []Group{
		{
			Subcategory: "GPUs",
			Resources: types{
				"cloudstack_gpu_card":      gpu.Card(),
				"cloudstack_gpu_device":    gpu.Device(),
				"cloudstack_gpu_discovery": gpu.Discovery(),
				"cloudstack_vgpu_profile":  gpu.Profile(),
			},
			Sources: types{
				"cloudstack_gpu_capacity":  gpu.CapacitySource(),
				"cloudstack_gpu_card":      gpu.CardSource(),
				"cloudstack_gpu_cards":     gpu.CardsSource(),
				"cloudstack_gpu_devices":   gpu.DevicesSource(),
				"cloudstack_vgpu_profile":  gpu.ProfileSource(),
				"cloudstack_vgpu_profiles": gpu.ProfilesSource(),
			},
		},
		{
			Subcategory: "Offerings",
			Resources: types{
				"cloudstack_disk_offering":                  offering.Disk(),
				"cloudstack_service_offering":               offering.Service(),
				"cloudstack_service_offering_constrained":   offering.Constrained(),
				"cloudstack_service_offering_fixed":         offering.Fixed(),
				"cloudstack_service_offering_unconstrained": offering.Unconstrained(),
			},
			Sources: types{
				"cloudstack_disk_offering":     offering.DiskSource(),
				"cloudstack_service_offering":  offering.ServiceSource(),
				"cloudstack_service_offerings": offering.ServicesSource(),
			},
		},
		{
			Subcategory: "Infrastructure",
			Resources: types{
				"cloudstack_cluster":                        host.Cluster(),
				"cloudstack_configuration":                  configuration.Configuration(),
				"cloudstack_dedication":                     host.Dedication(),
				"cloudstack_host":                           host.Host(),
				"cloudstack_network_service_provider":       infrastructure.ServiceProvider(),
				"cloudstack_network_service_provider_state": infrastructure.ServiceProviderState(),
				"cloudstack_physical_network":               infrastructure.PhysicalNetwork(),
				"cloudstack_pod":                            infrastructure.Pod(),
				"cloudstack_secondary_storage":              host.SecondaryStorage(),
				"cloudstack_storage_network_ip_range":       infrastructure.StorageRange(),
				"cloudstack_storage_pool":                   host.Pool(),
				"cloudstack_traffic_type":                   infrastructure.TrafficType(),
				"cloudstack_vlan_ip_range":                  infrastructure.VLANRange(),
				"cloudstack_zone":                           infrastructure.Zone(),
			},
			Sources: types{
				"cloudstack_cluster":          host.ClusterSource(),
				"cloudstack_configuration":    configuration.Source(),
				"cloudstack_host":             host.Source(),
				"cloudstack_hosts":            host.PluralSource(),
				"cloudstack_physical_network": infrastructure.PhysicalNetworkSource(),
				"cloudstack_pod":              infrastructure.PodSource(),
				"cloudstack_storage_pool":     host.PoolSource(),
				"cloudstack_zone":             infrastructure.ZoneSource(),
			},
		},
		{
			Subcategory: "Instances",
			Resources: types{
				"cloudstack_affinity_group":      affinity.Group(),
				"cloudstack_instance":            compute.Instance(),
				"cloudstack_instance_schedule":   schedule.InstanceSchedule(),
				"cloudstack_nic":                 compute.NIC(),
				"cloudstack_secondary_ipaddress": compute.SecondaryIPAddress(),
				"cloudstack_ssh_keypair":         keypair.SSHKeyPair(),
				"cloudstack_user_data":           userdata.UserData(),
			},
			Sources: types{
				"cloudstack_instance":    compute.InstanceSource(),
				"cloudstack_instances":   compute.InstancesSource(),
				"cloudstack_ssh_keypair": keypair.SSHKeyPairSource(),
				"cloudstack_user_data":   userdata.Source(),
			},
		},
		{
			Subcategory: "Autoscaling",
			Resources: types{
				"cloudstack_autoscale_policy":     autoscale.Policy(),
				"cloudstack_autoscale_vm_group":   autoscale.Group(),
				"cloudstack_autoscale_vm_profile": autoscale.Profile(),
				"cloudstack_condition":            autoscale.Condition(),
				"cloudstack_counter":              autoscale.Counter(),
			},
			Sources: types{
				"cloudstack_autoscale_policy":     autoscale.PolicySource(),
				"cloudstack_autoscale_vm_group":   autoscale.GroupSource(),
				"cloudstack_autoscale_vm_profile": autoscale.ProfileSource(),
				"cloudstack_condition":            autoscale.ConditionSource(),
				"cloudstack_counter":              autoscale.CounterSource(),
			},
		},
		{
			Subcategory: "Storage",
			Resources: types{
				"cloudstack_attach_volume":     storage.AttachVolume(),
				"cloudstack_bucket":            objectstorage.Bucket(),
				"cloudstack_disk":              storage.Disk(),
				"cloudstack_object_store":      objectstorage.Store(),
				"cloudstack_shared_filesystem": sharedfs.Filesystem(),
				"cloudstack_volume":            storage.Volume(),
			},
			Sources: types{
				"cloudstack_bucket":            objectstorage.BucketSource(),
				"cloudstack_object_store":      objectstorage.StoreSource(),
				"cloudstack_shared_filesystem": sharedfs.FilesystemSource(),
				"cloudstack_volume":            storage.VolumeSource(),
			},
		},
		{
			Subcategory: "Snapshots and backups",
			Resources: types{
				"cloudstack_backup_offering":   backup.Offering(),
				"cloudstack_instance_backup":   backup.InstanceBackup(),
				"cloudstack_instance_snapshot": snapshot.InstanceSnapshot(),
				"cloudstack_snapshot":          snapshot.Snapshot(),
				"cloudstack_snapshot_policy":   snapshot.Policy(),
			},
			Sources: types{
				"cloudstack_backup_offering":   backup.OfferingSource(),
				"cloudstack_instance_snapshot": snapshot.InstanceSnapshotSource(),
				"cloudstack_snapshot":          snapshot.Source(),
			},
		},
		{
			Subcategory: "Images",
			Resources: types{
				"cloudstack_attach_iso":          image.AttachISO(),
				"cloudstack_iso":                 image.ISO(),
				"cloudstack_template":            image.Template(),
				"cloudstack_template_permission": image.TemplatePermission(),
			},
			Sources: types{
				"cloudstack_iso":      image.ISOSource(),
				"cloudstack_template": image.TemplateSource(),
			},
		},
		{
			Subcategory: "Networks",
			Resources: types{
				"cloudstack_loadbalancer":     vpclink.LoadBalancer(),
				"cloudstack_network":          network.Network(),
				"cloudstack_network_offering": network.Offering(),
				"cloudstack_private_gateway":  vpclink.PrivateGateway(),
				"cloudstack_static_route":     vpclink.StaticRoute(),
				"cloudstack_vpc":              network.VPC(),
				"cloudstack_vpc_offering":     network.VPCOffering(),
			},
			Sources: types{
				"cloudstack_network":          network.Source(),
				"cloudstack_network_offering": network.OfferingSource(),
				"cloudstack_vpc":              network.VPCSource(),
				"cloudstack_vpc_offering":     network.VPCOfferingSource(),
			},
		},
		{
			Subcategory: "VPNs",
			Resources: types{
				"cloudstack_remote_access_vpn":    vpn.RemoteAccess(),
				"cloudstack_vpn_connection":       vpn.Connection(),
				"cloudstack_vpn_customer_gateway": vpn.CustomerGateway(),
				"cloudstack_vpn_gateway":          vpn.Gateway(),
				"cloudstack_vpn_user":             vpn.User(),
			},
			Sources: types{
				"cloudstack_vpn_connection": vpn.ConnectionSource(),
			},
		},
		{
			Subcategory: "Public addresses",
			Resources: types{
				"cloudstack_egress_firewall":   address.EgressFirewall(),
				"cloudstack_firewall":          address.Firewall(),
				"cloudstack_ipaddress":         address.IPAddress(),
				"cloudstack_ipv6_firewall":     address.IPv6Firewall(),
				"cloudstack_loadbalancer_rule": address.LoadBalancerRule(),
				"cloudstack_port_forward":      address.PortForward(),
				"cloudstack_ssl_certificate":   certificate.Certificate(),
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
				"cloudstack_cni_configuration":  userdata.CNIConfiguration(),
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
				"cloudstack_account":         tenancy.Account(),
				"cloudstack_domain":          tenancy.Domain(),
				"cloudstack_limits":          tenancy.Limits(),
				"cloudstack_project":         tenancy.Project(),
				"cloudstack_project_member":  tenancy.ProjectMember(),
				"cloudstack_quota_tariff":    quota.Tariff(),
				"cloudstack_role":            tenancy.Role(),
				"cloudstack_role_permission": tenancy.RolePermission(),
				"cloudstack_user":            tenancy.User(),
				"cloudstack_user_keys":       tenancy.UserKeys(),
			},
			Sources: types{
				"cloudstack_account":       tenancy.AccountSource(),
				"cloudstack_domain":        tenancy.DomainSource(),
				"cloudstack_limits":        tenancy.LimitsSource(),
				"cloudstack_project":       tenancy.ProjectSource(),
				"cloudstack_quota":         quota.SummarySource(),
				"cloudstack_quota_enabled": quota.EnabledSource(),
				"cloudstack_quota_tariff":  quota.TariffsSource(),
				"cloudstack_role":          tenancy.RoleSource(),
				"cloudstack_user":          tenancy.UserSource(),
			},
		},
	}
}
