// Package vpn holds site-to-site VPNs, remote access VPNs and their users.
package vpn

import (
	"context"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const defaultTimeout = 15 * time.Minute

var (
	gateways         = api.ListerOf[cloudstack.VpnGateway](kinds.VPNGateway)
	customerGateways = api.ListerOf[customerGateway](kinds.VPNCustomerGateway)
	connections      = api.ListerOf[connection](kinds.VPNConnection)
	remoteAccesses   = api.ListerOf[cloudstack.RemoteAccessVpn](kinds.RemoteAccessVPN)
	users            = api.ListerOf[cloudstack.VpnUser](kinds.VPNUser)
	vpcs             = api.ListerOf[cloudstack.VPC](kinds.VPC)
	addresses        = api.ListerOf[cloudstack.PublicIpAddress](kinds.PublicAddress)
)

// get reads a resource's own object.
func get[T any](ctx context.Context, d *schema.ResourceData, m *tf.Meta, kind api.Lister[T]) (*T, error) {
	return kind.GetIn(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
}

func flattenProject(d tf.Getter, id, name string) tf.Values {
	return tf.FlattenReference(d, "project", lookup.Ref{ID: id, Name: name})
}
