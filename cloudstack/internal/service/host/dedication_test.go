package host

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestAReleaseThatLosesTheNetworkDomainFails(t *testing.T) {
	client := acctest.Stub(t, acctest.Answers{
		"listDedicatedZones":   stubRow("dedicatedzone", `"zoneid":"`+stubID+`"`),
		"listZones":            stubRow("zone", `"name":"west","domain":"west.example.com"`),
		"releaseDedicatedZone": {stubDone},
		"updateZone":           {acctest.Refusal(api.CodeInternal, "a refusal")},
	})
	described := tf.Describe(Dedication())
	// The dedication is gone after the release, which must not turn the failure into a success.
	described.Read = func(context.Context, *schema.ResourceData, *tf.Meta) error { return tf.ErrGone }
	r := described.Build()
	d := r.Data(&terraform.InstanceState{ID: stubID, Attributes: map[string]string{"zone_id": stubID}})
	result := r.DeleteWithoutTimeout(t.Context(), d, &tf.Meta{Client: client})
	require.True(t, result.HasError())
	assert.Contains(t, result[0].Summary, `Set the network domain of the zone "west" to "west.example.com" again`)
}
