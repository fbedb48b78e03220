package cloudstack

import "terraform-provider-cloudstack/cloudstack/internal/service/host"

func init() {
	more = append(more, Group{
		Subcategory: "Infrastructure",
		Sources: types{
			"cloudstack_host":  host.Source(),
			"cloudstack_hosts": host.PluralSource(),
		},
	})
}
