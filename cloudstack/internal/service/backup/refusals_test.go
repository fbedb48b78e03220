package backup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAZoneWithoutBackupsIsExplained(t *testing.T) {
	client := acctest.Stub(t, acctest.Answers{"listBackupProviderOfferings": {
		acctest.Refusal(api.CodeInternal, "Backup and Recovery feature is disabled for the zone"),
	}})
	err := checkPolicy(t.Context(), client, "gold", "00000000-0000-4000-8000-000000000001")
	require.ErrorContains(t, err, "must set backup.framework.enabled to true")
}

func TestTheRefusalOfAnOlderServerMeansNoSchedules(t *testing.T) {
	client := acctest.Stub(t, acctest.Answers{
		"listCapabilities":   {acctest.Success(`{"capability":{"cloudstackversion":"4.19.0.0"}}`)},
		"listBackupSchedule": {acctest.Refusal(api.CodeInternal, "No backup schedule exists for the VM")},
	})
	found, err := listSchedules(t.Context(), client, &instance{Id: "00000000-0000-4000-8000-000000000001"})
	require.NoError(t, err)
	assert.Empty(t, found)
}
