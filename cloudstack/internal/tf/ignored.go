package tf

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Ignored reports an argument that CloudStack would ignore. It returns the problem for a new object, and for an update
// in which the configuration changes one of the arguments. Any other object may have been made with that configuration
// by a provider that accepted it. Its plan only warns, so that it stays empty and the object can be destroyed.
func Ignored(ctx context.Context, d *schema.ResourceDiff, problem error, arguments ...string) error {
	edited := func(name string) bool { return Changing(d, name) && !slices.Contains(memoryOf(ctx).Drifted, name) }
	if d.Id() == "" || slices.ContainsFunc(arguments, edited) {
		return problem
	}
	Warn(ctx, "An argument has no effect", "%s.", problem)
	return nil
}
