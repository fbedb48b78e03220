package cloudstack

import (
	"terraform-provider-cloudstack/cloudstack/internal/service/address"
	"terraform-provider-cloudstack/cloudstack/internal/service/objectstorage"
	"terraform-provider-cloudstack/cloudstack/internal/service/quota"
	"terraform-provider-cloudstack/cloudstack/internal/service/sharedfs"
	"terraform-provider-cloudstack/cloudstack/internal/service/tenancy"
	"terraform-provider-cloudstack/cloudstack/internal/service/userdata"
)

func init() {
	more = append(more, Group{
		Subcategory: "Storage",
		Resources: types{
			"cloudstack_object_store":      objectstorage.Store(),
			"cloudstack_bucket":            objectstorage.Bucket(),
			"cloudstack_shared_filesystem": sharedfs.Filesystem(),
		},
		Sources: types{
			"cloudstack_object_store":      objectstorage.StoreSource(),
			"cloudstack_bucket":            objectstorage.BucketSource(),
			"cloudstack_shared_filesystem": sharedfs.FilesystemSource(),
		},
	}, Group{
		Subcategory: "Tenancy",
		Resources: types{
			"cloudstack_role":            tenancy.Role(),
			"cloudstack_role_permission": tenancy.RolePermission(),
			"cloudstack_quota_tariff":    quota.Tariff(),
		},
		Sources: types{
			"cloudstack_quota":         quota.SummarySource(),
			"cloudstack_quota_enabled": quota.EnabledSource(),
			"cloudstack_quota_tariff":  quota.TariffsSource(),
		},
	}, Group{
		Subcategory: "Kubernetes", Resources: types{"cloudstack_cni_configuration": userdata.CNIConfiguration()},
	}, Group{
		Subcategory: "Public addresses", Resources: types{"cloudstack_ipv6_firewall": address.IPv6Firewall()},
	})
}
