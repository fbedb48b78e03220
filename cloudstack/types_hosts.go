package cloudstack

import (
	"terraform-provider-cloudstack/cloudstack/internal/service/configuration"
	"terraform-provider-cloudstack/cloudstack/internal/service/host"
)

func init() {
	more = append(more, Group{
		Subcategory: "Infrastructure",
		Resources: types{
			"cloudstack_cluster":           host.Cluster(),
			"cloudstack_configuration":     configuration.Configuration(),
			"cloudstack_dedication":        host.Dedication(),
			"cloudstack_host":              host.Host(),
			"cloudstack_secondary_storage": host.SecondaryStorage(),
			"cloudstack_storage_pool":      host.Pool(),
		},
		Sources: types{
			"cloudstack_cluster":       host.ClusterSource(),
			"cloudstack_configuration": configuration.Source(),
			"cloudstack_host":          host.Source(),
			"cloudstack_hosts":         host.PluralSource(),
			"cloudstack_storage_pool":  host.PoolSource(),
		},
	})
}
