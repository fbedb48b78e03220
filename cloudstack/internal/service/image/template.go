// Package image manages templates.
package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	templates = api.ListerOf[cloudstack.Template](kinds.Template)

	errUnlisted = errors.New("CloudStack does not list the new template. It lists a template only if a cluster runs " +
		"the template's hypervisor. Check hypervisor")
)

// ownTemplates is the kind for the templates that the resource can manage.
func ownTemplates() api.Kind {
	kind := kinds.Template.With(api.Params{"templatefilter": "self"})
	kind.Names.Lists, kind.Names.Elsewhere, kind.Names.Hint = nil, nil, ""
	return kind
}

// Template is the cloudstack_template resource.
func Template() *schema.Resource {
	return tf.Resource{
		Description: "A template that CloudStack downloads from a URL. CloudStack refuses to delete a template that " +
			"instances still use, so set `create_before_destroy` on a template that will be replaced.",
		Schema: templateSchema(),
		Kind:   kinds.Template,
		Needs: []tf.Need{
			tf.ProjectNeed, zoneNeed, {Path: "os_type", Kind: kinds.OSType},
			{Path: "userdata_link.*.userdata_id", Kind: kinds.UserData},
		},
		Since:  map[string]api.Release{"arch": "4.20", "for_cks": "4.21"},
		Create: createTemplate,
		Read:   readTemplate,
		Update: updateTemplate,
		Delete: deleteTemplate,
		Import: tf.Import(ownTemplates()),
		Plan:   planTemplate,
		// Well above any is_ready_timeout that a large image needs.
		Timeout: 3 * time.Hour,
		TagType: "Template",
		List:    templateListing(),
	}.Build()
}

func createTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, ownerErr := m.Owner(ctx, d)
	zoneID, zoneErr := templateZoneID(ctx, m.Client, tf.Get[string](d, "zone"))
	osTypeID, osTypeErr := lookup.ID(ctx, m.Client, kinds.OSType, tf.Get[string](d, "os_type"), nil)
	if err := cmp.Or(ownerErr, zoneErr, osTypeErr); err != nil {
		return err
	}
	name, url := tf.Get[string](d, "name"), tf.Get[string](d, "url")
	t, err := tf.Create(ctx, d, m, api.Creation[cloudstack.Template]{
		Kind:    api.ListerOf[cloudstack.Template](ownTemplates().With(api.Params{"showunique": "true"})),
		Request: expandRegistration(d, zoneID, osTypeID).With(owner.Params()),
		Matches: func(t *cloudstack.Template) bool { return t.Name == name && cmp.Or(t.Url, url) == url },
	})
	if err != nil {
		return err
	}
	return finishTemplate(ctx, d, m, t)
}

// finishTemplate adds what a registration cannot carry, and waits for the download.
func finishTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta, t *cloudstack.Template) error {
	if err := checkTemplateOptions(d, t); err != nil {
		return err
	}
	// A registration drops the flag unless a root admin owns the template.
	if tf.Get[bool](d, "is_featured") && !t.Isfeatured {
		if err := updateTemplatePermissions(ctx, d, m); err != nil {
			return err
		}
	}
	if d.HasChange("userdata_link") {
		if err := linkUserData(ctx, d, m); err != nil {
			return err
		}
	}
	err := awaitTemplate(ctx, d, m)
	// The next refresh would take it for deleted, and leave it behind for ever.
	if errors.Is(err, errUnlisted) && deleteTemplate(ctx, d, m) == nil {
		d.SetId("")
	}
	return err
}

func readTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	t, err := getTemplate(ctx, d, m)
	if err != nil {
		return err
	}
	tf.Adopt(ctx, map[string]string{"is_ready_timeout": ""})
	return tf.Set(d, tf.Merge(flattenTemplate(d, t), flattenTemplateZone(d, t), tf.FlattenTags(d, m, t.Tags),
		tf.FlattenReference(d, "os_type", lookup.Ref{ID: t.Ostypeid, Name: t.Ostypename}),
		tf.FlattenReference(d, "project", lookup.Ref{ID: t.Projectid, Name: t.Project})))
}

func updateTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if d.HasChanges("name", "display_text", "format", "os_type", "arch", "password_enabled",
		"is_dynamically_scalable", "for_cks") {
		if err := updateTemplateProperties(ctx, d, m); err != nil {
			return err
		}
	}
	if d.HasChanges("is_public", "is_featured", "is_extractable") {
		if err := updateTemplatePermissions(ctx, d, m); err != nil {
			return err
		}
	}
	if d.HasChange("userdata_link") {
		return linkUserData(ctx, d, m)
	}
	return nil
}

func updateTemplateProperties(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := expandTemplateUpdate(d)
	if d.HasChange("os_type") {
		id, err := lookup.ID(ctx, m.Client, kinds.OSType, tf.Get[string](d, "os_type"), nil)
		if err != nil {
			return err
		}
		p.SetOstypeid(id)
	}
	err := m.Client.Exec(ctx, api.Build(api.SDK.Template.UpdateTemplate, p).Repeatable())
	if err != nil || !d.HasChanges("arch", "for_cks") {
		return err
	}
	t, err := getTemplate(ctx, d, m) // The update's own reply holds neither.
	if err != nil {
		return err
	}
	return checkTemplateOptions(d, t)
}

// checkTemplateOptions finds the arguments that an older management server has dropped, as can happen in the middle of
// an upgrade.
func checkTemplateOptions(d *schema.ResourceData, t *cloudstack.Template) error {
	switch {
	case tf.Get[bool](d, "for_cks") && !t.Forcks:
		return errors.New("the server did not keep for_cks. Every management server needs CloudStack 4.21 or later")
	case tf.Get[string](d, "arch") != "" && t.Arch == "":
		return errors.New("the server did not keep arch. Every management server needs CloudStack 4.20 or later")
	}
	return nil
}

func updateTemplatePermissions(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Template.NewUpdateTemplatePermissionsParams(d.Id())
	for key, set := range map[string]func(bool){
		"is_public": p.SetIspublic, "is_featured": p.SetIsfeatured, "is_extractable": p.SetIsextractable,
	} {
		if d.HasChange(key) {
			set(tf.Get[bool](d, key))
		}
	}
	err := m.Client.Exec(ctx, api.Build(api.SDK.Template.UpdateTemplatePermissions, p).Repeatable())
	if api.Refused(err, api.CodeInvalid, "neither admin nor owner") {
		return fmt.Errorf("%w. In a project, only an admin can set is_featured or change is_public and "+
			"is_extractable. To change the last two, use -replace, which registers the template again", err)
	}
	return err
}

// linkUserData links the configured user data, or unlinks it if there is none.
func linkUserData(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Template.NewLinkUserDataToTemplateParams()
	p.SetTemplateid(d.Id())
	if id := tf.Get[string](d, "userdata_link.0.userdata_id"); id != "" {
		p.SetUserdataid(id)
		p.SetUserdatapolicy(tf.Canonical(tf.Get[string](d, "userdata_link.0.userdata_policy"), userDataPolicies...))
	}
	return m.Client.Exec(ctx, api.Build(api.SDK.Template.LinkUserDataToTemplate, p).Repeatable())
}

func deleteTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Template.NewDeleteTemplateParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.Template.DeleteTemplate, p))
	if api.Refused(err, api.CodeInvalid, "instances using it") {
		return fmt.Errorf("%w Destroyed instances count until they are expunged. "+
			"Expunge them, or take the template out of the state with a removed block", err)
	}
	return err
}

func planTemplate(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	return tf.PlanReference(d, "os_type")
}
