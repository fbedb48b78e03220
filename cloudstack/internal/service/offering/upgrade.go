package offering

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// objectsToBlocks upgrades the official provider's state, version 0, in which our four blocks are single objects.
func objectsToBlocks() schema.StateUpgrader {
	return schema.StateUpgrader{
		Version: 0,
		Type:    cty.EmptyObject, // Read only for the state format before Terraform 0.12, which these types never had.
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			for _, name := range []string{"gpu", "disk_offering", "disk_hypervisor", "disk_storage"} {
				blocks := []any{}
				if object, isSet := state[name].(map[string]any); isSet {
					blocks = append(blocks, object)
				}
				state[name] = blocks
			}
			return state, nil
		},
	}
}
