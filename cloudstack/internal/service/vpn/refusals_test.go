package vpn

import (
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestEndsOfTwoOwnersAreExplained(t *testing.T) {
	const text = "VPN connection can only be established between same account's VPN gateway and customer gateway!"
	client := acctest.Stub(t, acctest.Answers{"createVpnConnection": {acctest.Refusal(api.CodeInvalid, text)}})
	err := createConnection(t.Context(), Connection().TestResourceData(), &tf.Meta{Client: client})
	require.ErrorContains(t, err, text)
	require.ErrorContains(t, err, "Give the customer gateway the same project as the VPC")
}
