package tf

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Ignored reports an argument that CloudStack would ignore. It returns the problem for a new object, for one that was
// created under this check, and for an update in which the configuration changes one of the related arguments. Any
// other object may have been made with that configuration by a provider that accepted it. Its plan only warns, so that
// it stays empty and the object can be destroyed. So does the plan of an argument that has drifted. The resource has to
// set [Resource.RefusesIgnored].
func Ignored(ctx context.Context, d *schema.ResourceDiff, argument string, problem error, related ...string) error {
	m := memoryOf(ctx)
	edited := func(name string) bool { return Changing(d, name) && !slices.Contains(m.Drifted, name) }
	if d.Id() == "" || m.Checked && !slices.Contains(m.Drifted, argument) || slices.ContainsFunc(related, edited) {
		return problem
	}
	Warn(ctx, "An argument has no effect", "%s.", problem)
	return nil
}
