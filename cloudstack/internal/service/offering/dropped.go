package offering

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// checkKept fails if the server lacks a value that a create or an update has just sent. A server ignores parameters
// that it does not know or has no use for. stored is the flattened reply.
func checkKept(d *schema.ResourceData, stored tf.Values) error {
	config := tf.ConfigOf(d)
	var dropped []string
	for _, name := range config.Names("") {
		paths := []string{name}
		if len(config.Names(name+".0")) > 0 {
			paths = givenIn(config, name)
		}
		for _, path := range paths {
			if config.Given(path) && d.HasChange(path) && !isKept(config, path, valueAt(stored, path)) {
				dropped = append(dropped, label(path))
			}
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	return fmt.Errorf("the server accepted the offering %q, but did not keep %s. Remove that, or check that every "+
		"management server has the release and the settings that it needs", stored["name"], strings.Join(dropped, ", "))
}

// isKept reports whether a flattened value means the same as the argument at path.
func isKept(config tf.Config, path string, stored any) bool {
	switch value := stored.(type) {
	case map[string]string:
		return !slices.ContainsFunc(slices.Collect(maps.Keys(config.StringMap(path))), func(key string) bool {
			_, kept := value[key]
			return !kept
		})
	case []string: // The server drops a domain whose ancestor is listed too.
		return len(value) > 0
	case string:
		// The server reports a storage policy by its name only.
		written := config.String(path)
		return strings.EqualFold(written, value) || tf.SameList(written, value) || path == policyKey && value != ""
	case bool:
		return config.Bool(path) == value
	}
	return fmt.Sprint(stored) == fmt.Sprint(config.Int(path))
}

// deleteAgain deletes a new offering that is not what was asked for, and returns the problem.
func deleteAgain(ctx context.Context, d *schema.ResourceData, m *tf.Meta, remove tf.Operation, problem error) error {
	if err := api.Finish(ctx, func(ctx context.Context) error { return remove(ctx, d, m) }); err != nil {
		return fmt.Errorf("%w. Deleting the offering failed too, so it stays in the state, tainted: %w", problem, err)
	}
	d.SetId("")
	return fmt.Errorf("%w. The offering was deleted again", problem)
}
