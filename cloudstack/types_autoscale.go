package cloudstack

import (
	"terraform-provider-cloudstack/cloudstack/internal/service/autoscale"
	"terraform-provider-cloudstack/cloudstack/internal/service/certificate"
)

func init() {
	more = append(more, Group{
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
	}, Group{
		Subcategory: "Public addresses",
		Resources:   types{"cloudstack_ssl_certificate": certificate.Certificate()},
	})
}
