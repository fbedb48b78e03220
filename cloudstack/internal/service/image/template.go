// Package image manages templates and ISOs.
package image

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Template is the cloudstack_template resource.
func Template() *schema.Resource {
	return tf.Resource{
		Description: "A template that CloudStack downloads from a URL, or makes from a snapshot or a volume. " +
			"CloudStack refuses to delete a template that instances still use, so set `create_before_destroy` on a " +
			"template that will be replaced.",
		Schema: templateSchema(),
		Kind:   kinds.Template,
		Needs: []tf.Need{
			tf.ProjectNeed, zoneNeed, zonesNeed, {Path: "os_type", Kind: kinds.OSType},
			{Path: "userdata_link.*.userdata_id", Kind: kinds.UserData}, fromSnapshot.Need(), fromVolume.Need(),
		},
		Since:   map[string]api.Release{"arch": "4.20", "for_cks": "4.21"},
		Create:  createTemplate,
		Read:    readTemplate,
		Update:  updateTemplate,
		Delete:  deleteTemplate,
		Import:  tf.Import(templates.own()),
		Plan:    planTemplate,
		Timeout: timeout,
		TagType: "Template",
		List:    templateListing(),
	}.Build()
}

func createTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, ownerErr := m.Owner(ctx, d)
	zoneIDs, zoneErr := wantedZoneIDs(ctx, d, m.Client)
	osType, osTypeErr := changedOSType(ctx, d, m.Client)
	if err := cmp.Or(ownerErr, zoneErr, osTypeErr); err != nil {
		return err
	}
	if tf.Get[string](d, "url") != "" {
		t, err := templates.register(ctx, d, m, expandRegistration(d, zoneIDs).With(osType).With(owner.Params()))
		if err == nil {
			err = finishTemplate(ctx, d, m, t)
		}
		if err != nil {
			return err
		}
		return awaitDownload(ctx, d, m)
	}
	if err := copyIntoTemplate(ctx, d, m, owner, osType["ostypeid"]); err != nil {
		return err
	}
	t, err := templates.Get(ctx, m.Client, d.Id())
	if err == nil {
		err = finishTemplate(ctx, d, m, t)
	}
	if err != nil {
		return err
	}
	return templates.copyTo(ctx, m.Client, d.Id(), zoneIDs)
}

// finishTemplate adds what the first request cannot carry. A registration drops is_featured unless a root admin owns
// the template.
func finishTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta, t *image) error {
	if err := checkOptionsKept(d, t); err != nil {
		return err
	}
	if err := templates.updatePermissions(ctx, d, m, t); err != nil || !d.HasChange("userdata_link") {
		return err
	}
	return linkUserData(ctx, d, m)
}

func awaitDownload(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (err error) {
	config := tf.ConfigOf(d)
	if limit := config.Int("is_ready_timeout"); limit > 0 || !config.Has("is_ready_timeout") {
		err = templates.await(ctx, m.Client, d.Id(), time.Duration(limit)*time.Second)
	} else if _, err = templates.Get(ctx, m.Client, d.Id()); api.IsNotFound(err, d.Id()) {
		err = errUnlisted
	}
	// The next refresh would take it for deleted, and leave it behind for ever.
	if errors.Is(err, errUnlisted) && deleteTemplate(ctx, d, m) == nil {
		d.SetId("")
	}
	return err
}

func readTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	t, err := templates.get(ctx, d, m)
	if err != nil {
		return err
	}
	zones, err := templates.flattenZones(ctx, d, m, t)
	if err != nil {
		return err
	}
	adoptable := map[string]string{"is_ready_timeout": ""}
	if t.Url == "" {
		adoptable["snapshot_id"], adoptable["volume_id"] = "", ""
	}
	tf.Adopt(ctx, adoptable)
	return tf.Set(d, tf.Merge(flattenImage(d, m, t), flattenTemplate(d, t), zones))
}

func updateTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := templates.update(ctx, d, m, changedParams(d, "format", "for_cks")); err != nil {
		return err
	}
	if d.HasChange("userdata_link") {
		return linkUserData(ctx, d, m)
	}
	return nil
}

// linkUserData links the configured user data, or unlinks it if there is none.
func linkUserData(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Template.NewLinkUserDataToTemplateParams()
	p.SetTemplateid(d.Id())
	if id := tf.Get[string](d, "userdata_link.0.userdata_id"); id != "" {
		p.SetUserdataid(id)
		p.SetUserdatapolicy(tf.Chosen(d, "userdata_link.0.userdata_policy", userDataPolicies...))
	}
	return m.Client.Exec(ctx, api.Build(api.SDK.Template.LinkUserDataToTemplate, p).Repeatable())
}

func deleteTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Template.NewDeleteTemplateParams(d.Id())
	return explainInUse(m.Client.Exec(ctx, api.Build(api.SDK.Template.DeleteTemplate, p)))
}

func planTemplate(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	return errors.Join(planOrigin(ctx, d, m), tf.PlanReference(d, "os_type"), templates.planZones(ctx, d, m))
}
