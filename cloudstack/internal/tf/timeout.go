package tf

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// timed limits an operation by its timeouts block, or else the provider's timeout, or else the resource's default.
// The time in which it waits for a lock does not count.
func (r Resource) timed(
	name string, operation Operation,
) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	if r.Timeout == 0 {
		return r.adapt(operation)
	}
	return r.adapt(func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		settings := ConfigOf(d)
		if name == schema.TimeoutDelete {
			settings = StateOf(d)
		}
		limit := r.Timeout
		if settings.Has("timeouts." + name) {
			limit = d.Timeout(name)
		} else if m.Timeout > 0 {
			limit = m.Timeout
		}
		cause := fmt.Errorf("timed out after %s. Raise timeouts.%s to wait longer", limit, name)
		ctx, cancel := api.WithTimeLimit(api.WithGrace(ctx, limit), limit, cause)
		defer cancel()
		return operation(ctx, d, m)
	})
}
