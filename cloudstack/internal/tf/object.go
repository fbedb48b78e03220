package tf

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// Create makes the resource's object with a synchronous or an asynchronous command, and returns it. It sets the
// resource's ID before it waits for a job, so a failure after that leaves the resource tainted and not lost. The name
// defaults to the name argument.
func Create[T any](ctx context.Context, d *schema.ResourceData, m *Meta, creation api.Creation[T]) (*T, error) {
	if creation.Name == "" {
		creation.Name, _ = d.Get("name").(string)
	}
	if _, limited := ctx.Deadline(); !limited && m.Timeout > 0 && resourceOf(ctx).Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, m.Timeout,
			fmt.Errorf("timed out after %s. Raise the provider's timeout to wait longer", m.Timeout))
		defer cancel()
	}
	creation.Save = d.SetId
	creation.Made = func(id string, row json.RawMessage) { m.noteMade(creation.Kind.Kind, id, row) }
	return creation.Run(ctx, m.Client)
}

// Fetch returns the resource's own object. It looks first in the project that the attribute project_id names.
func Fetch[T any](ctx context.Context, d *schema.ResourceData, m *Meta, kind api.Lister[T]) (*T, error) {
	return kind.GetIn(ctx, m.Client, d.Id(), Get[string](d, "project_id"))
}
