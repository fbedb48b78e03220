// Package network holds guest networks, VPCs and their offerings.
package network

import (
	"context"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const defaultTimeout = 20 * time.Minute

type network = cloudstack.Network

var (
	networks         = api.ListerOf[network](kinds.Network)
	networkOfferings = api.ListerOf[cloudstack.NetworkOffering](kinds.NetworkOffering)
	vpcs             = api.ListerOf[cloudstack.VPC](kinds.VPC)
	vpcOfferings     = api.ListerOf[vpcOffering](kinds.VPCOffering)
)

// get reads a resource's own object.
func get[T any](ctx context.Context, d *schema.ResourceData, m *tf.Meta, kind api.Lister[T]) (*T, error) {
	return kind.GetIn(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
}
