package compute

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func isoSchema() tf.Schema {
	return tf.Merge(
		tf.Reference("iso", schema.Schema{
			Optional: true, ForceNew: true,
			Description: "Name or ID of a bootable ISO to install from, in place of `template`. It needs " +
				"`hypervisor`. The root disk starts empty, and its offering comes from `override_disk_offering`, or " +
				"else from the service offering's own disk offering. The ISO stays attached until somebody detaches " +
				"it, which is no change to this resource.",
		}),
		tf.Schema{"hypervisor": {
			Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			DiffSuppressFunc: tf.IgnoreCase,
			Description:      "Hypervisor for an instance from an `iso`, such as `KVM`.",
		}})
}

func imageProblems(config tf.Config) (problems []problem) {
	switch fromISO := config.Given("iso"); {
	case !config.Known("iso") && config.Given("template"):
	case !fromISO && !config.Given("template"):
		problems = append(problems, problem{"template", "is missing. Set it, or set iso to install from an ISO"})
	case !fromISO && config.Known("hypervisor") && config.Given("hypervisor"):
		problems = append(problems, problem{"hypervisor", "goes with iso, since a template has its own. Remove it"})
	case fromISO && config.Known("template") && config.Given("template"):
		problems = append(problems, problem{"iso", "conflicts with template. Remove one of them"})
	case fromISO && !config.Given("hypervisor"):
		problems = append(problems, problem{"hypervisor", "is missing, and iso needs it. Set it, for example to KVM"})
	case fromISO && config.Given("disk_offering"):
		problems = append(problems, problem{
			"disk_offering", "cannot add a data disk beside iso. For the root disk, use override_disk_offering",
		})
	}
	return problems
}

// imageID returns the ID of the template or the ISO. scope holds the owner and the zone.
func imageID(ctx context.Context, c *api.Client, config tf.Config, scope api.Params) (string, error) {
	if config.Given("iso") {
		return lookup.ID(ctx, c, kinds.ISO, config.String("iso"), scope)
	}
	return lookup.ID(ctx, c, kinds.Template, config.String("template"), scope)
}

// checkISO refuses an ISO that no instance can start from.
func checkISO(ctx context.Context, m *tf.Meta, config tf.Config, _ string, scope api.Params) error {
	id, err := imageID(ctx, m.Client, config, scope)
	if err != nil {
		return err
	}
	iso, err := api.ListerOf[cloudstack.Template](kinds.ISO).Get(api.Refreshing(ctx), m.Client, id)
	if err == nil && !iso.Bootable {
		return fmt.Errorf("the ISO %q is not bootable. Choose another, or attach it with cloudstack_attach_iso",
			iso.Name)
	}
	return err
}

// checkISORoot refuses an instance from an ISO whose root disk would have no offering or no size. o is the service
// offering, or nil if that is not known yet.
func checkISORoot(ctx context.Context, c *api.Client, config tf.Config, o *offering) error {
	if !config.Given("iso") || !config.Known("override_disk_offering") || !c.Configured() {
		return nil
	}
	id, _ := lookup.ID(ctx, c, kinds.DiskOffering, config.String("override_disk_offering"), nil)
	inherits := !config.Given("override_disk_offering") && o != nil
	if inherits {
		id = o.Diskofferingid
	}
	// The disk offering that the server makes for a service offering is not listed. The check of the instance's needs
	// reports any other that is not found.
	switch root, err := diskOfferings.Get(api.Refreshing(ctx), c, id); {
	case inherits && (id == "" || api.IsNotFound(err, id)):
		return errors.New("override_disk_offering is missing, and the root disk of an instance from an ISO needs " +
			"it. Set it to the name or ID of a disk offering")
	case err == nil && root.Iscustomized && !config.Given("root_disk_size"):
		return fmt.Errorf("root_disk_size is missing, and the disk offering %q leaves it open. Set it, in GiB",
			root.Name)
	}
	return nil
}

// expandISO adapts the parameters of a deploy to an ISO, for which the server takes the root disk from those that
// otherwise describe a data disk.
func expandISO(config tf.Config, params api.Params) api.Params {
	if !config.Given("iso") {
		return params
	}
	return api.WithoutEmpty(params.With(api.Params{
		"hypervisor": config.String("hypervisor"), "diskofferingid": params["overridediskofferingid"],
		"overridediskofferingid": "", "size": params["rootdisksize"],
	}))
}

// flattenImage returns template, or iso and hypervisor. The server reports an ISO as the instance's template.
func flattenImage(d tf.Getter, vm *instance) tf.Values {
	image := lookup.Ref{ID: vm.Templateid, Name: vm.Templatename}
	if tf.Get[string](d, "iso") == "" && (vm.Templateformat != "ISO" || tf.Get[string](d, "template") != "") {
		return tf.FlattenReference(d, "template", image)
	}
	return tf.Merge(tf.FlattenReference(d, "iso", image),
		tf.Values{"hypervisor": tf.Canonical(vm.Hypervisor, tf.Get[string](d, "hypervisor"))})
}
