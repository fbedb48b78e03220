// Package network holds guest networks, VPCs and their offerings.
package network

import (
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

const defaultTimeout = 20 * time.Minute

type network = cloudstack.Network

var (
	networks         = api.ListerOf[network](kinds.Network)
	networkOfferings = api.ListerOf[cloudstack.NetworkOffering](kinds.NetworkOffering)
	vpcs             = api.ListerOf[cloudstack.VPC](kinds.VPC)
	vpcOfferings     = api.ListerOf[vpcOffering](kinds.VPCOffering)
)
