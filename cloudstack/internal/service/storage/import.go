package storage

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// importDataVolume refuses a root disk, which a destroy of the resource would take from its instance.
func importDataVolume(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(kinds.Volume)(ctx, d, m); err != nil {
		return err
	}
	v, err := getVolume(ctx, d, m)
	if err == nil && v.Type == "ROOT" {
		return fmt.Errorf("cannot import: the volume %q is a root disk, which belongs to its instance. Import the "+
			"cloudstack_instance, and use its root_disk_size and root_volume_id", v.Name)
	}
	return err
}
