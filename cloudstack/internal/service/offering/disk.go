package offering

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Disk is cloudstack_disk_offering.
func Disk() *schema.Resource {
	return tf.Resource{
		Description: "A disk offering, of a fixed size or of any. Names, tags, zones, domains, `display_offering`, `state`, `cache_mode` and the " +
			"rate limits change in place, but CloudStack cannot remove a cache mode or a rate limit. That, and any other change, replaces the " +
			"offering, and its disks keep the old one.",
		Schema: tf.Merge(diskSchema(), policySchema()),
		Create: createDisk, Read: readDisk, Update: updateDisk, Delete: deleteDisk, Import: importByName(kinds.DiskOffering), Plan: planDisk,
	}.Build()
}

func planDisk(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	problems := []error{planDisplayText(d)}
	// Only what is being written is checked, because the server lets contradictory offerings exist and they must stay importable.
	for _, rate := range []string{"bytes_read_rate", "bytes_write_rate", "iops_read_rate", "iops_write_rate"} {
		if tf.Changing(d, rate, rate+"_max") {
			problems = append(problems, ordered(config, rate, rate+"_max"))
		}
	}
	if d.Id() == "" {
		return errors.Join(append(problems, checkNewDisk(config), checkPolicy(ctx, m.Client, config))...)
	}
	for name := range tf.Merge(rateSchema(), tf.Schema{"cache_mode": nil}) {
		if tf.StateOf(d).Given(name) && !config.Given(name) {
			problems = append(problems, d.ForceNew(name))
		}
	}
	// An update takes shorter tags than a create.
	if tf.Changing(d, "tags") && tf.TextProblem(expandTagList(config.String("tags")), tf.MaxText) != "" {
		problems = append(problems, d.ForceNew("tags"))
	}
	return errors.Join(append(problems, planState(d))...)
}

func checkNewDisk(config tf.Config) error {
	problems := []error{together(config, "min_iops", "max_iops"), ordered(config, "min_iops", "max_iops")}
	if config.Bool("customized") && config.Int("disk_size") > 0 {
		problems = append(problems, errors.New("disk_size fixes the size, but customized = true leaves it to each disk. Remove one of them"))
	}
	if !config.Given("customized") && !config.Given("disk_size") {
		problems = append(problems, errors.New("a disk offering needs a size. Set disk_size, or customized = true to leave it to each disk"))
	}
	if config.Bool("customized_iops") && config.Int("min_iops") > 0 {
		problems = append(problems, errors.New("min_iops and max_iops fix the IOPS, but customized_iops = true leaves them to each disk. Remove one or the other"))
	}
	return errors.Join(problems...)
}

func createDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	name, size := tf.Get[string](d, "name"), int64(tf.Get[int](d, "disk_size"))
	policy, err := expandPolicy(ctx, m.Client, d)
	if err != nil {
		return err
	}
	created, err := api.Creation[cloudstack.DiskOffering]{
		Kind: diskOfferings, Request: expandDisk(d).With(policy), Name: name,
		Filters: api.Params{"name": name, "state": stateActive, "isrecursive": "true"},
		Matches: func(o *cloudstack.DiskOffering) bool { return o.Name == name && o.Disksize == size },
		ID:      func(o *cloudstack.DiskOffering) string { return o.Id },
	}.Run(ctx, m.Client)
	if err != nil {
		return err
	}
	d.SetId(created.Id)
	// The server makes every offering active, and fills an empty display text with the name.
	if text := expandDisplayText(d); text != created.Displaytext || expandState(d) != stateActive {
		return changeDisk(ctx, d, m, api.Params{"displaytext": text, "state": expandState(d)})
	}
	return nil
}

func readDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	o, err := getDiskOffering(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	values := tf.Merge(flattenDisk(o), flattenPolicy(ctx, m.Client, d, o.Vspherestoragepolicy, o.Zoneid))
	if values["domain_ids"], err = keepCoveredDomains(ctx, m.Client, d, o.Domainid); err != nil {
		return err
	}
	if written := tf.Get[string](d, "tags"); tf.SameList(written, o.Tags) {
		values["tags"] = written
	}
	return tf.Set(d, values)
}

func updateDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	changes := expandSharedChanges(d).With(expandDiskRates(d))
	if d.HasChange("tags") {
		changes["tags"] = expandTagList(tf.Get[string](d, "tags"))
	}
	if d.HasChange("cache_mode") {
		changes["cachemode"] = strings.ToLower(tf.Get[string](d, "cache_mode"))
	}
	if d.HasChange("display_offering") {
		changes["displayoffering"] = fmt.Sprint(expandDisplayOffering(d))
	}
	return changeDisk(ctx, d, m, changes)
}

// changeDisk always sends the name, without which the server takes an empty display text for nothing to do.
func changeDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta, changes api.Params) error {
	p := api.SDK.DiskOffering.NewUpdateDiskOfferingParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	return m.Client.Exec(ctx, api.Build(api.SDK.DiskOffering.UpdateDiskOffering, p).With(changes))
}

func deleteDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	err := m.Client.Exec(ctx, api.Build(api.SDK.DiskOffering.DeleteDiskOffering, api.SDK.DiskOffering.NewDeleteDiskOfferingParams(d.Id())))
	if api.Refused(err, api.CodeInvalid, "unable to find disk offering") {
		return tf.ErrGone
	}
	return err
}
