// Package gpu manages the GPU fleet: cards, their vGPU profiles, the devices on hosts, discovery and capacity.
package gpu

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	cards    = api.ListerOf[cloudstack.GpuCard](kinds.GPUCard)
	profiles = api.ListerOf[cloudstack.VgpuProfile](kinds.VGPUProfile)
	devices  = api.ListerOf[cloudstack.GpuDevice](kinds.GPUDevice)
	hosts    = api.ListerOf[cloudstack.Host](kinds.Host.With(api.Params{"type": ""}))
)

// Where IDs come from, for the messages of validators.
const (
	cardRemedy    = "Use the id of a cloudstack_gpu_card resource or data source"
	profileRemedy = "Use the id of a cloudstack_vgpu_profile resource or data source, or a card's passthrough_profile_id"
	hostRemedy    = "Use the id of the cloudstack_host data source"
)

func requiredID(description, remedy string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.UUID(remedy)), Description: description}
}

func optionalID(description, remedy string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.UUID(remedy), Description: description}
}

func forceNew(argument *schema.Schema) *schema.Schema {
	argument.ForceNew = true
	return argument
}

// requireGPUs fails the plan of a new resource on a server without the GPU API.
func requireGPUs(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() != "" || !m.Client.Configured() {
		return nil
	}
	return m.Client.RequireGPUs(ctx)
}

// create runs a creation whose filters and match are the object's unique key. Hosts register what they find by
// themselves, so the object may well exist, and the error then says how to import it.
func create[T any](ctx context.Context, d *schema.ResourceData, m *tf.Meta, resourceType string, creation api.Creation[T]) error {
	created, err := creation.Run(ctx, m.Client)
	if err == nil {
		d.SetId(creation.ID(created))
		return nil
	}
	if !api.Refused(err, 0, "already exists") {
		return err
	}
	rows, listErr := creation.Kind.List(ctx, m.Client, creation.Filters)
	existing := slices.IndexFunc(rows, creation.Matches)
	if existing < 0 {
		return errors.Join(err, listErr)
	}
	return fmt.Errorf("the %s %s already exists: discovery registers what hosts report, and every new card gets a passthrough profile. "+
		"To manage it here, import it, with this resource's name for NAME:\n\n  terraform import %s.NAME %s",
		creation.Kind.Noun, creation.Name, resourceType, creation.ID(rows[existing]))
}
