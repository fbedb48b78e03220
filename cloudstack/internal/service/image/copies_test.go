package image

import (
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestSettingsThatGoWithACopyArePutBack(t *testing.T) {
	const id = "00000000-0000-4000-8000-000000000001"
	done := acctest.Success(`{"success":true}`)
	listed := func(details string) acctest.Answer {
		return acctest.Success(`{"count":1,"template":[{"id":"` + id + `","details":` + details + `}]}`)
	}
	client := acctest.Stub(t, acctest.Answers{
		"deleteTemplate": {done},
		"listTemplates":  {listed(`{"UEFI":"SECURE"}`), listed(`{}`)},
		"updateTemplate": {done, acctest.Refusal(api.CodeInternal, "a refusal")},
	})
	deleted := &image{Id: id, Zoneid: id, Details: map[string]string{"UEFI": "SECURE"}}
	require.NoError(t, templates.deleteCopy(t.Context(), client, deleted), "the server kept them")
	require.NoError(t, templates.deleteCopy(t.Context(), client, deleted), "they are put back")
	require.ErrorContains(t, templates.deleteCopy(t.Context(), client, deleted), "if they are missing: UEFI")
}

func TestATemplateWithoutAFileIsNotDeletedInOneZone(t *testing.T) {
	client := acctest.Stub(t, acctest.Answers{})
	for _, hypervisor := range []string{"External", "BareMetal"} {
		require.ErrorIs(t, templates.deleteCopy(t.Context(), client, &image{Hypervisor: hypervisor}), errWholeDelete)
	}
}
