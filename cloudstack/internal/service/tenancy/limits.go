package tenancy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/takeover"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Limits is the cloudstack_limits resource.
func Limits() *schema.Resource {
	built := tf.Resource{
		Description: "One resource limit of an account, a project or a whole domain. You must be a root admin or a " +
			"domain admin.\n\nCloudStack cannot delete a limit, so destroying the resource sets the limit back to " +
			"`previous_max`. After that, the limit no longer follows changes to the server's default. To rename " +
			"the resource, use a `moved` block. The plan refuses to delete it while another resource is for the " +
			"same limit, because that could lift the limit.",
		Needs:  []tf.Need{tf.ProjectNeed, accountNeed, {Path: "domain_id", Kind: kinds.Domain}},
		Since:  map[string]api.Release{"tag": "4.20"},
		Schema: limitSchema(),
		Create: createLimit, Read: readLimit, Update: updateLimit, Delete: deleteLimit, Import: importLimit,
		Validate: validateLimit, Plan: planLimit, CheckDelete: checkLimitDelete, Resumes: true,
		List: limitListing,
	}.Build()
	built.UseJSONNumber = true // Otherwise the SDK reads stored numbers as floats, and panics on the largest ones.
	return built
}

func limitSchema() tf.Schema {
	return tf.Merge(
		tf.Reference("project", schema.Schema{
			Optional: true, ForceNew: true, Description: "Name or ID of the project that is limited.",
		}),
		tf.Reference("account", schema.Schema{
			Optional: true, ForceNew: true, Description: "Name or ID of the account that is limited.",
		}),
		tf.Schema{
			"type": {
				Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(validLimitType),
				DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
					return old != "" && limitTypeNumber(old) == limitTypeNumber(planned)
				},
				Description: "What is limited: " + allLimitTypes + ". The last five need CloudStack 4.21 or later. " +
					"You can also write the names that the API uses, such as `user_vm`.",
			},
			"max": {
				Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.Between(unlimited, math.MaxInt),
				Description: "The limit. It is in MiB for memory, in GiB for storage, and a count for all other " +
					"types. -1 means no limit, and 0 allows nothing. A new resource must set it.",
			},
			"domain_id": domainArgument("ID of a domain. If you set neither `account` nor `project`, the total of " +
				"this domain is limited. If `account` is a name, it is searched in this domain, or else in your own."),
			"tag": {
				Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Limits only the resources that have this host tag or storage tag. The tag must be " +
					"listed in the global setting `" + hostTags + "` or `" + storageTags + "`. It works with the " +
					"types " + taggableLimitTypes + ".",
			},
			"previous_max": tf.Computed(schema.TypeInt,
				"The limit that applied when the resource was created or imported. A destroy restores it."),
			"configured_max": tf.Computed(schema.TypeInt, "The same as `max`."),
		},
	)
}

var errNoMax = errors.New("max is missing, so the limit would be 0, which allows nothing. Set max, or -1 for no limit")

func planLimit(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config, changing := tf.ConfigOf(d), d.Id() == "" || tf.Changing(d, "max")
	if !config.Has("max") && changing {
		return tf.UnlessDrifted(ctx, d, errNoMax, "max")
	}
	var err error
	switch {
	case d.Id() != "":
		err = limitTakeover.Declare(m, d.Id(), takeover.WillKeep)
	case m.Client.Configured():
		err = errors.Join(planLimitType(ctx, m.Client, limitTypeNumber(config.String("type"))),
			limitTakeover.DeclareCreation(m, configuredLimitID(ctx, config, m.Client), tf.Replaces(ctx)))
	}
	if err != nil || !changing {
		return err
	}
	return recompute(d, "configured_max")
}

func planLimitType(ctx context.Context, c *api.Client, number int) error {
	if number < 0 || limitTypes[number].since == "" {
		return nil
	}
	t := limitTypes[number]
	if known, err := c.AtLeast(ctx, t.since); known || err != nil {
		return err
	}
	return fmt.Errorf("the type %s needs CloudStack %s or later. Upgrade the server, or remove the limit", t.name,
		t.since)
}

func validateLimit(config tf.Config) diag.Diagnostics {
	number := limitTypeNumber(config.String("type"))
	switch {
	case !config.Given("account") && !config.Given("domain_id") && !config.Given("project"):
		return diag.Errorf("the limit applies to nobody. Set account, project or domain_id")
	case config.String("account") != "" && config.String("project") != "":
		return diag.Errorf("account and project are both set, but a limit applies to one of them. Use two resources")
	case config.String("tag") != "" && number >= 0 && limitTypes[number].tagSetting == "":
		return diag.Errorf("tag does not work with the type %s, only with %s. Remove it", limitTypes[number].name,
			taggableLimitTypes)
	case number >= 0 && limitTypes[number].isStorage() && int64(config.Int("max")) > maxStorageLimit:
		return diag.Errorf("max is in GiB for storage, and must be at most %d, not %d. For no limit, write -1",
			int64(maxStorageLimit), config.Int("max"))
	}
	return nil
}

func createLimit(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	o, accountID, err := expandLimitOwner(ctx, d, m.Client)
	if err != nil {
		return err
	}
	key := limitKey{o, limitTypeNumber(tf.Get[string](d, "type")), tf.Get[string](d, "tag")}
	handover := handoverOf(m, key)
	handover.Lock()
	defer handover.Unlock()
	limitTakeover.Record(m, key.id(), takeover.HasCreated)
	found, err := key.get(ctx, m.Client)
	if err != nil {
		return err
	}
	previous := *cmp.Or(handover.previous, &found.Max)
	// The previous limit is saved first, because the write destroys it.
	d.SetId(key.id())
	if err := tf.Set(d, tf.Values{"previous_max": int(previous), "account_id": accountID}); err != nil {
		return err
	}
	err = key.set(ctx, m.Client, int64(tf.Get[int](d, "max")))
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Command == "updateResourceLimit" {
		d.SetId("")
	}
	return err
}

// currentKey returns the resource's limit, and its account if it has one. The server finds an account's limits by name,
// so it follows a rename.
func currentKey(ctx context.Context, d *schema.ResourceData, c *api.Client) (limitKey, lookup.Ref, error) {
	key, err := parseLimitID(d.Id())
	if err != nil || key.account == "" {
		return key, lookup.Ref{}, err
	}
	accountID := tf.Get[string](d, "account_id")
	if accountID == "" {
		if _, err := key.limits(ctx, c); err != nil {
			return key, lookup.Ref{}, err
		}
	}
	account, err := accountIn(ctx, c, cmp.Or(accountID, key.account), key.domainID)
	if api.IsNotFound(err, accountID) {
		err = fmt.Errorf("found no %s: %w", key.limitOwner, tf.ErrGone)
	}
	if err != nil {
		return key, lookup.Ref{}, err
	}
	if !strings.EqualFold(key.account, account.Name) {
		key.account = account.Name
	}
	return key, lookup.Ref{ID: account.Id, Name: account.Name}, nil
}

func readLimit(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	key, account, err := currentKey(ctx, d, m.Client)
	if err != nil {
		return err
	}
	row, err := key.get(ctx, m.Client)
	if err != nil {
		return goneIfNoLimit(err)
	}
	d.SetId(key.id())
	values := tf.Merge(
		tf.FlattenProject(d, row.Projectid, row.Project),
		tf.FlattenReference(d, "account", account),
		tf.Values{"max": int(row.Max), "configured_max": int(row.Max), "tag": row.Tag, "domain_id": row.Domainid},
	)
	if key.projectID != "" {
		values["domain_id"] = tf.Get[string](d, "domain_id") // The server ignores it beside a project.
	}
	if limitTypeNumber(tf.Get[string](d, "type")) != key.number {
		values["type"] = limitTypes[key.number].name
	}
	if !d.IsNewResource() && !tf.StateOf(d).Has("previous_max") {
		values["previous_max"] = int(row.Max)
	}
	return tf.Set(d, values)
}

func goneIfNoLimit(err error) error {
	if errors.Is(err, errNoSuchLimit) {
		return fmt.Errorf("%w: %w", tf.ErrGone, err)
	}
	return err
}

func updateLimit(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !tf.ConfigOf(d).Has("max") {
		return errNoMax
	}
	key, _, err := currentKey(ctx, d, m.Client)
	if err != nil {
		return err
	}
	return key.set(ctx, m.Client, int64(tf.Get[int](d, "max")))
}

func deleteLimit(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	key, _, err := currentKey(ctx, d, m.Client)
	if err != nil || !tf.StateOf(d).Has("previous_max") {
		return err
	}
	previous := int64(max(tf.Get[int](d, "previous_max"), unlimited)) // The server reports, but refuses, less than -1.
	handover := handoverOf(m, key)
	handover.Lock()
	defer handover.Unlock()
	handover.previous = &previous
	if limitTakeover.Created(m, key.id()) || tf.Recreating(ctx) ||
		strings.EqualFold(configuredLimitID(ctx, tf.Successor(ctx), m.Client), key.id()) {
		return nil
	}
	row, err := key.get(ctx, m.Client)
	if err != nil || row.Max == previous {
		return goneIfNoLimit(err)
	}
	err = key.set(ctx, m.Client, previous)
	if api.Refused(err, api.CodeInvalid, "has maximum allowed resource limit", "maximum untagged resource limit") {
		tf.Warn(ctx, "The limit was left as it is",
			"The %s limit of the %s stays at %d, because the previous one, %d, is now above a wider limit: %v.",
			limitTypes[key.number].name, key.limitOwner, row.Max, previous, err)
		return nil
	}
	return err
}

func importLimit(_ context.Context, d *schema.ResourceData, _ *tf.Meta) error {
	key, err := parseLimitID(d.Id())
	if err != nil {
		return fmt.Errorf("cannot import %q: %w", d.Id(), err)
	}
	d.SetId(key.id())
	return nil
}
