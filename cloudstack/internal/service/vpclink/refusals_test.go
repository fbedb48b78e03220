package vpclink

import (
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestATierWithoutInternalLoadBalancingIsExplained(t *testing.T) {
	for _, text := range []string{
		"LB service is not supported in specified network id",
		`Scheme Internal is not supported by the network offering NetworkOffering {"id":11,"name":"tiers",` +
			`"trafficType":"Guest","uuid":"00000000-0000-4000-8000-000000000001"}`,
	} {
		client := acctest.Stub(t, acctest.Answers{"createLoadBalancer": {acctest.Refusal(api.CodeInvalid, text)}})
		err := createBalancer(t.Context(), LoadBalancer().TestResourceData(), &tf.Meta{Client: client})
		require.ErrorContains(t, err, text)
		require.ErrorContains(t, err, "networkid: the tier has no internal load balancing")
	}
}
