package offering

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/audience"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Disk is cloudstack_disk_offering.
func Disk() *schema.Resource {
	return tf.Resource{
		Description: "A disk offering, whose disks have a fixed size or choose their own. When Terraform replaces or " +
			"deletes the offering, its disks keep the old one, and the plan says how many they are.\n\n" +
			"CloudStack can change `cache_mode` and the rate limits, but it cannot remove them, so removing one of " +
			"these arguments replaces the offering. A value that was set outside Terraform is left as it is.",
		Schema: tf.Merge(diskSchema(), policySchema()),
		Kind:   kinds.DiskOffering, Needs: sharedNeeds(),
		Since:  map[string]api.Release{"state=" + stateInactive: "4.19.1", "cache_mode=hypervisor_default": "4.22"},
		Create: createDisk, Read: readDisk, Update: updateDisk, Delete: deleteDisk,
		Import: importByName(kinds.DiskOffering),
		Plan:   planDisk, PlanDelete: warnOfUsers(kinds.Volume, "diskofferingid"),
		List: tf.Listing{Kinds: activeInTree(kinds.DiskOffering), Note: "Inactive offerings are left out."},
	}.Build()
}

// irremovable returns the arguments that the server can set and change, but not remove.
func irremovable() []string { return append(slices.Sorted(maps.Keys(rateSchema())), "cache_mode") }

func planDisk(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config := tf.ConfigOf(d)
	problems := []error{planDisplayText(d)}
	// Only what is being written is checked, because contradictory offerings can exist and must stay importable.
	for _, rate := range []string{"bytes_read_rate", "bytes_write_rate", "iops_read_rate", "iops_write_rate"} {
		if tf.Changing(d, rate, rate+"_max") {
			problems = append(problems, ordered(config, rate, rate+"_max"))
		}
	}
	if d.Id() == "" {
		return errors.Join(append(problems, checkNewDisk(config))...)
	}
	for _, name := range irremovable() {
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
	var err error
	switch {
	case config.Bool("customized") && config.Int("disk_size") > 0:
		err = errors.New("disk_size fixes the size, but customized = true leaves it to each disk. Remove one of them")
	case !config.Given("customized") && !config.Given("disk_size"):
		err = errors.New("a disk offering needs a size. Set disk_size, or customized = true to leave it to each disk")
	}
	return errors.Join(err, checkIOPS(config, ""))
}

func createDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	name, size := tf.Get[string](d, "name"), int64(tf.Get[int](d, "disk_size"))
	policy, err := expandPolicy(ctx, m.Client, d)
	if err != nil {
		return err
	}
	created, err := tf.Create(ctx, d, m, api.Creation[cloudstack.DiskOffering]{
		Kind: diskOfferings, Request: expandDisk(d).With(policy),
		Filters: api.Params{"name": name, "state": stateActive, "isrecursive": "true"},
		Matches: func(o *cloudstack.DiskOffering) bool { return o.Name == name && o.Disksize == size },
	})
	if err != nil {
		return err
	}
	if changes := changesAfterCreate(d, created.Displaytext); changes != nil {
		if created, err = changeDisk(ctx, d, m, changes); err != nil {
			return deleteAgain(ctx, d, m, deleteDisk, err)
		}
	}
	if err := checkKept(d, flattenDisk(created)); err != nil {
		return deleteAgain(ctx, d, m, deleteDisk, err)
	}
	return nil
}

func readDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	o, err := getDiskOffering(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	values := tf.Merge(flattenDisk(o), flattenPolicy(ctx, m.Client, d, o.Vspherestoragepolicy, o.Zoneid))
	values["domain_ids"], err = audience.Domains(ctx, m.Client, tf.Strings(d, "domain_ids"), o.Domainid)
	if err != nil {
		return err
	}
	keepUnmanaged(ctx, d, values)
	if written := tf.Get[string](d, "tags"); tf.SameList(written, o.Tags) {
		values["tags"] = written
	}
	return tf.Set(d, values)
}

// keepUnmanaged leaves out of the state what was set outside Terraform and cannot be removed, since the offering would
// otherwise be replaced. An import, which has no name yet, takes everything.
func keepUnmanaged(ctx context.Context, d *schema.ResourceData, values tf.Values) {
	var found []string
	for _, name := range irremovable() {
		if tf.Get[string](d, "name") != "" && isZero(d.Get(name)) && !isZero(values[name]) {
			found = append(found, fmt.Sprintf("%s = %#v", name, values[name]))
			values[name] = d.Get(name)
		}
	}
	if len(found) > 0 {
		tf.Warn(ctx, fmt.Sprintf("The disk offering %q has settings that were made outside Terraform", values["name"]),
			"It has %s. CloudStack cannot remove these, so they stay. Add them to the configuration, or use -replace "+
				"to get an offering without them.", strings.Join(found, ", "))
	}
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
	updated, err := changeDisk(ctx, d, m, changes)
	if err != nil {
		return err
	}
	return checkKept(d, flattenDisk(updated))
}

// changeDisk always sends the name, without which the server takes an empty display text for nothing to do.
func changeDisk(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, changes api.Params,
) (*cloudstack.DiskOffering, error) {
	p := api.SDK.DiskOffering.NewUpdateDiskOfferingParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	request := api.Build(api.SDK.DiskOffering.UpdateDiskOffering, p).With(changes).Repeatable()
	return api.Call[cloudstack.DiskOffering](ctx, m.Client, request, diskOfferings.Key)
}

func deleteDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.DiskOffering.NewDeleteDiskOfferingParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.DiskOffering.DeleteDiskOffering, p).Repeatable())
}
