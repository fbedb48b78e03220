package offering

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// warnOfUsers returns a [tf.Resource.PlanDelete] that counts the objects that stay on a deleted offering. param lists
// the objects of the kind by their offering.
func warnOfUsers(kind api.Kind, param string) func(context.Context, tf.Config, *tf.Meta) {
	users := api.ListerOf[lookup.Row](kind.With(kind.Names.Params))
	return func(ctx context.Context, state tf.Config, m *tf.Meta) {
		if m.Client.HasWritten() {
			return
		}
		names := map[string]string{}
		// No single scope covers both the projects and the accounts of a domain admin.
		for _, scope := range []api.Params{{"projectid": "-1"}, {}} {
			// The warning is left out where the role may not look.
			rows, _ := users.List(ctx, m.Client, scope.With(api.Params{"listall": "true", param: state.String("id")}))
			for _, row := range rows {
				names[row.ID] = row.Name
			}
		}
		if len(names) == 0 {
			return
		}
		count, them := fmt.Sprintf("%d %ss stay", len(names), kind.Noun), "them"
		if len(names) == 1 {
			count, them = "1 "+kind.Noun+" stays", "it"
		}
		// The CLI plans the users after their offering, so it is not known here whether they follow.
		summary := fmt.Sprintf("%s on the old offering %q, unless this plan moves or destroys %s",
			count, state.String("name"), them)
		tf.Warn(ctx, summary,
			"This plan deletes or replaces the offering, which is in use by: %s. Each keeps the old offering and its "+
				"settings, unless this plan also changes or destroys it. To follow a replacement, a resource must "+
				"refer to the offering's id, and not to its name.", tf.Enumerate(slices.Sorted(maps.Values(names))))
	}
}
