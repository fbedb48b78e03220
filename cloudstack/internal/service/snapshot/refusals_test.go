package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const stubID = "00000000-0000-4000-8000-000000000001"

func TestAnInstanceSnapshotWaitsForTheOthers(t *testing.T) {
	const (
		ofInstance = "There are other active Instance Snapshot tasks on the Instance, please try again later"
		ofVolume   = "There are other active volume Snapshot tasks on the Instance to which the volume is attached, " +
			"please try again later."
	)
	m := &tf.Meta{Client: acctest.Stub(t, acctest.Answers{
		"createVMSnapshot": {
			acctest.Refusal(api.CodeInternal, "Failed to create Instance Snapshot: "+ofVolume),
			acctest.Refusal(api.CodeInternal, "Failed to create Instance Snapshot: "+ofInstance),
			acctest.Refusal(api.CodeInternal, "another refusal"),
		},
		"deleteVMSnapshot": {acctest.Refusal(api.CodeInvalid, ofInstance), acctest.Success(`{"success":true}`)},
	})}
	d := InstanceSnapshot().TestResourceData()
	require.ErrorContains(t, createInstanceSnapshot(t.Context(), d, m), "another refusal")
	d.SetId(stubID)
	require.NoError(t, deleteInstanceSnapshot(t.Context(), d, m))
}

// An older server looks for the volume of the policy even if it has found no policy.
func TestAPolicyWithoutAVolumeIsGone(t *testing.T) {
	client := acctest.Stub(t, acctest.Answers{
		"listSnapshotPolicies": {acctest.Refusal(api.CodeInvalid, "Unable to find a volume with id null")},
	})
	_, err := policies.Get(t.Context(), client, stubID)
	assert.True(t, api.IsNotFound(err, stubID), "the error is %v", err)
}
