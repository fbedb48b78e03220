package offering

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func (r serviceResource) plan(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	tags, inBlock := config.String("tags"), config.String(blockTagsPath)
	if tags != "" && inBlock != "" && !tf.SameList(tags, inBlock) {
		return errors.New("tags and disk_offering.storage_tags are one setting, but differ. Remove one of them")
	}
	if err := errors.Join(planDisplayText(d), checkLink(ctx, d, m.Client)); err != nil {
		return err
	}
	// Only a new offering is checked, because the server lets contradictory ones exist and they must stay importable.
	if d.Id() == "" {
		return errors.Join(r.checkSize(config), checkRootDisk(config), checkOptions(config), r.checkDetails(config),
			checkLeases(ctx, m.Client, config))
	}
	if tf.Changing(d, "storage_tags") && m.Client.Configured() {
		current, err := getServiceOffering(ctx, m.Client, d.Id())
		if err != nil {
			return err
		}
		if err := refuseSharedEdit(ctx, m.Client, current); err != nil {
			return err
		}
	}
	return errors.Join(planState(d), planIgnored(d), r.planUnlimitedRate(d), planSystemVMType(d),
		planRemovedBlockTags(d))
}

// planUnlimitedRate replaces the offering when a network_rate of 0 is added or removed, which is no change to the SDK.
func (r serviceResource) planUnlimitedRate(d *schema.ResourceDiff) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	unlimited := config.Has("network_rate") && !config.Given("network_rate")
	if !state.Has(unlimitedKey) || state.Bool(unlimitedKey) == unlimited || r.kind == "" &&
		!config.Has("network_rate") {
		return nil
	}
	return replaceWith(d, unlimitedKey, unlimited)
}

// planSystemVMType goes back to the default when the argument is removed.
func planSystemVMType(d *schema.ResourceDiff) error {
	const key = "system_vm_type"
	config, old := tf.ConfigOf(d), tf.StateOf(d).String(key)
	if !config.Bool("is_system") || config.Given(key) || old == "" || strings.EqualFold(old, routerType) {
		return nil
	}
	return replaceWith(d, key, routerType)
}

func replaceWith[T tf.Scalar](d *schema.ResourceDiff, key string, value T) error {
	if err := d.SetNew(key, value); err != nil {
		return err
	}
	return d.ForceNew(key)
}
