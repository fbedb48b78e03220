// Package vpclink holds the private gateways, static routes and internal load balancers of VPCs.
package vpclink

import (
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/ipv4"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const defaultTimeout = 20 * time.Minute

var (
	gateways  = api.ListerOf[cloudstack.PrivateGateway](kinds.PrivateGateway)
	routes    = api.ListerOf[route](kinds.StaticRoute)
	balancers = api.ListerOf[cloudstack.LoadBalancer](kinds.InternalLoadBalancer)
	vpcs      = api.ListerOf[cloudstack.VPC](kinds.VPC)
	networks  = api.ListerOf[cloudstack.Network](kinds.Network)
)

// addressSchema completes the schema of an IPv4 address that cannot change.
func addressSchema(argument schema.Schema) *schema.Schema {
	argument.Type, argument.ForceNew, argument.DiffSuppressFunc = schema.TypeString, true, ipv4.SameAddress
	argument.ValidateDiagFunc = tf.Check(ipv4.AddressProblem)
	if argument.Required {
		argument.ValidateDiagFunc = tf.NonZero(argument.ValidateDiagFunc)
	}
	return &argument
}

// expandAddress returns an address argument without spaces, or "" if it is not set.
func expandAddress(d tf.Getter, key string) string {
	if address := ipv4.Address(tf.Get[string](d, key)); address.IsValid() {
		return address.String()
	}
	return ""
}
