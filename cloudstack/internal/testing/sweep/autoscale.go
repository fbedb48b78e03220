package sweep

import (
	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// removeGroup also removes the group's instances and its profile, which has no name to be chosen by.
func removeGroup(row acctest.Row) []api.Request {
	return append(byID("deleteAutoScaleVmGroup", api.Params{"cleanup": "true"})(row),
		api.Command("deleteAutoScaleVmProfile", api.Params{"id": row.Text("vmprofileid")}))
}

// removePolicy also removes the policy's conditions, which have no names. One that another policy shares is refused,
// and goes with that policy.
func removePolicy(row acctest.Row) []api.Request {
	conditions, _ := row["conditions"].([]any)
	requests := byID("deleteAutoScalePolicy", nil)(row)
	for _, item := range conditions {
		condition, _ := item.(map[string]any)
		requests = append(requests, byID("deleteCondition", nil)(condition)...)
	}
	return requests
}
