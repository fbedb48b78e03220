package offering

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	linkKey   = "disk_offering_id"
	linkedKey = "disk_offering_linked"
)

// linkNeed accepts an inactive disk offering and one of a subdomain, as the server does.
var linkNeed = tf.Need{
	Path: linkKey, Kind: kinds.DiskOffering,
	Check: func(ctx context.Context, m *tf.Meta, _ tf.Config, id string, _ api.Params) error {
		_, err := getInTree(ctx, m.Client, diskOfferings, id)
		return err
	},
}

// rootDiskPaths returns the root disk arguments that are set, and that a linked disk offering overrides.
func rootDiskPaths(config tf.Config) []string {
	paths := slices.Concat([]string{"tags", "encrypt_root", "storage_tags", "storage_type"},
		givenIn(config, "disk_offering"), givenIn(config, "disk_hypervisor"), givenIn(config, "disk_storage"))
	return slices.DeleteFunc(paths, func(path string) bool { return !config.Given(path) || path == strictnessPath })
}

// differingFrom returns the paths at which the arguments differ from the flattened root disk.
func differingFrom(disk tf.Values, config tf.Config, paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		return config.Known(path) && isKept(config, path, valueAt(disk, path))
	})
}

// checkLink refuses root disk arguments that the linked disk offering lacks, since the server would ignore them.
func checkLink(ctx context.Context, d *schema.ResourceDiff, c *api.Client) error {
	config := tf.ConfigOf(d)
	// The official provider's state says only after a refresh which of them it left there.
	if !config.Given(linkKey) || !c.Configured() || d.Id() != "" && !tf.StateOf(d).Bool(linkedKey) {
		return nil
	}
	paths := slices.DeleteFunc(rootDiskPaths(config), func(path string) bool {
		return slices.Contains(ignoredIn(d), label(path))
	})
	if len(paths) > 0 && config.Known(linkKey) {
		disk, err := getInTree(ctx, c, diskOfferings, config.String(linkKey))
		if err != nil {
			return fmt.Errorf("%s: %w", linkKey, err)
		}
		paths = differingFrom(flattenRootDisk(disk, false), config, paths)
	}
	if len(paths) == 0 {
		return nil
	}
	return fmt.Errorf("CloudStack ignores %s beside %s, and takes the root disk's settings from that disk offering. "+
		"Set them on the disk offering, and remove them here", label(strings.Join(paths, ", ")), linkKey)
}

// flattenLink sets disk_offering_id, and empties the values that belong to the linked disk offering. The link never
// changes, so the server is asked only about an ID from an import or from the official provider's state.
func (r serviceResource) flattenLink(
	ctx context.Context, m *tf.Meta, d *schema.ResourceData, o *serviceOffering, values tf.Values,
) error {
	link, linked := tf.Get[string](d, linkKey), tf.Get[bool](d, linkedKey)
	if link != "" && !linked {
		link = cmp.Or(o.Diskofferingid, link)
		var err error
		if linked, err = isLinked(ctx, m, link); err != nil {
			return err
		}
	}
	values[linkedKey], values[linkKey] = linked, ""
	if !linked {
		return nil
	}
	values[linkKey] = cmp.Or(o.Diskofferingid, link)
	values["tags"], values["disk_storage"], values["disk_hypervisor"] = "", nil, nil
	values["disk_offering"] = []tf.Values{{"disk_offering_strictness": o.Diskofferingstrictness}}
	// A configuration of cloudstack_service_offering may leave the link out, and still set encrypt_root.
	if r.kind != "" {
		values["encrypt_root"] = false
	}
	return nil
}

// refuseSharedEdit fails if new storage tags would be written to a disk offering that others use too.
func refuseSharedEdit(ctx context.Context, c *api.Client, o *serviceOffering) error {
	shared, err := isShared(ctx, c, o.Diskofferingid)
	if !shared {
		return err
	}
	return fmt.Errorf("the storage tags of offering %q belong to the disk offering %q, which other offerings and "+
		"disks may use. Leave them as %q here, and change them on that disk offering", o.Name, o.Diskofferingname,
		o.Storagetags)
}
