package autoscale

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type profile struct {
	identified
	owned
	ZoneID          string            `json:"zoneid"`
	OfferingID      string            `json:"serviceofferingid"`
	TemplateID      string            `json:"templateid"`
	DeployParams    map[string]string `json:"otherdeployparams"`
	CounterParams   map[string]string `json:"counterparam"`
	GracePeriod     int               `json:"expungevmgraceperiod"`
	UserData        string            `json:"userdata"`
	UserDataID      string            `json:"userdataid"`
	UserDataDetails string            `json:"userdatadetails"`
	// UserDataPolicy is set if the template has user data of its own.
	UserDataPolicy string `json:"userdatapolicy"`
	UserID         string `json:"autoscaleuserid"`
}

var profiles = api.ListerOf[profile](kinds.AutoScaleProfile)

// Profile is the cloudstack_autoscale_vm_profile resource.
func Profile() *schema.Resource {
	return tf.Resource{
		Description: "Describes the instances that an autoscale group starts. A change applies to the instances that " +
			"are started after it. Those that run already stay as they are.\n\n" + pauseNote,
		Kind: kinds.AutoScaleProfile, Schema: profileSchema(),
		Needs: append(ownerNeeds(), tf.ZoneNeed,
			tf.Need{Path: "service_offering", Kind: kinds.ServiceOffering, InZone: true},
			tf.Need{Path: "template", Kind: kinds.Template, InZone: true, Check: checkTemplate},
			tf.Need{Path: "user_data_id", Kind: kinds.UserData},
			tf.Need{Path: "autoscale_user_id", Kind: kinds.User},
			tf.Need{Path: "other_deploy_params", Kind: kinds.KeyPair, Check: checkDeployValue}),
		Since:  map[string]api.Release{"user_data_id": "4.18.1", "user_data_details": "4.18.1"},
		Create: createProfile, Read: readProfile, Update: updateProfile, Delete: deleteProfile,
		Import: tf.Import(kinds.AutoScaleProfile), Plan: planProfile, Validate: validateProfile, Timeout: timeout,
	}.Build()
}

// checkTemplate searches as the owner that account_name names, which the shared check does not know.
func checkTemplate(ctx context.Context, m *tf.Meta, config tf.Config, template string, scope api.Params) error {
	if api.IsUUID(template) {
		_, err := api.ListerOf[lookup.Row](kinds.Template).Get(ctx, m.Client, template)
		return err
	}
	if owner, _ := chosenOwner(ctx, m, config); owner.Account != "" {
		scope = scope.With(api.Params{"projectid": ""}).With(owner.Params())
	}
	_, err := lookup.ID(ctx, m.Client, kinds.Template, template, scope)
	return err
}

func planProfile(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	return errors.Join(planOwner(ctx, d, m), planDisplay(ctx, d, m), planMetadata(ctx, d, m),
		tf.PlanReference(d, "service_offering", "template"))
}

func createProfile(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := chosenOwner(ctx, m, tf.ConfigOf(d))
	if err != nil {
		return err
	}
	zoneID, err := lookup.ID(ctx, m.Client, kinds.Zone, tf.Get[string](d, "zone"), nil)
	if err != nil {
		return err
	}
	offeringID, templateID, err := resolveProfile(ctx, d, m.Client, owner, zoneID)
	if err != nil {
		return err
	}
	p := api.SDK.AutoScale.NewCreateAutoScaleVmProfileParams(offeringID, templateID, zoneID)
	expandDisplay(d, p.SetFordisplay)
	request := api.Build(api.SDK.AutoScale.CreateAutoScaleVmProfile, p).With(owner.Params()).With(expandSettings(d))
	_, err = tf.Create(withUserData(ctx, d), d, m, api.Creation[profile]{Kind: profiles, Request: request, Async: true})
	if err != nil {
		return err
	}
	return writeMetadata(ctx, d, m.Client)
}

// resolveProfile finds the objects that a new profile or a change names. An ID is "" for an argument that stays.
func resolveProfile(
	ctx context.Context, d *schema.ResourceData, c *api.Client, owner tf.Owner, zoneID string,
) (offeringID, templateID string, err error) {
	inZone := api.Params{"zoneid": zoneID}
	if d.HasChange("service_offering") {
		offeringID, err = lookup.ID(ctx, c, kinds.ServiceOffering, tf.Get[string](d, "service_offering"), inZone)
	}
	if err == nil && d.HasChange("template") {
		templateID, err = lookup.ID(ctx, c, kinds.Template, tf.Get[string](d, "template"), inZone.With(owner.Params()))
	}
	if err == nil && d.HasChange("other_deploy_params") {
		err = checkDeployParams(ctx, c, tf.StringMap(d, "other_deploy_params"), owner)
	}
	return offeringID, templateID, err
}

func readProfile(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p, shown, err := getShown(ctx, d, m.Client, profiles)
	if err != nil {
		return err
	}
	values := tf.Merge(flattenProfile(p), flattenUserData(ctx, d, p),
		tf.Values{"display": shown, "autoscale_user_id": p.UserID})
	if written := tf.Get[string](d, "destroy_vm_grace_period"); written != "" && seconds(written) == p.GracePeriod {
		values["destroy_vm_grace_period"] = written
	}
	for _, named := range []struct {
		key, id string
		kind    api.Kind
	}{
		{"zone", p.ZoneID, kinds.Zone},
		{"service_offering", p.OfferingID, kinds.ServiceOffering.With(kinds.ServiceOffering.Names.Params)},
		{"template", p.TemplateID, kinds.Template},
	} {
		object, err := reference(ctx, m.Client, named.kind, named.id)
		if err != nil {
			return err
		}
		values = tf.Merge(values, tf.FlattenReference(d, named.key, object))
	}
	if values["metadata"], err = readMetadata(ctx, d, m.Client); err != nil {
		return err
	}
	return tf.Set(d, values)
}

// reference adds the name to an ID. An object that was deleted has none, so that a profile which names it plans to move
// to the object that has the name now. The group could start no instance otherwise.
func reference(ctx context.Context, c *api.Client, kind api.Kind, id string) (lookup.Ref, error) {
	object := lookup.Ref{ID: id}
	if id == "" {
		return object, nil
	}
	rows, err := api.ListerOf[lookup.Row](kind).ListOnce(ctx, c, api.Params{"id": id})
	if len(rows) > 0 {
		object.Name = rows[0].Name
	}
	if api.IsUnknownID(err) {
		return object, nil
	}
	return object, err
}

func updateProfile(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	current, err := tf.Fetch(ctx, d, m, profiles)
	if err != nil {
		return err
	}
	offeringID, templateID, err := resolveProfile(ctx, d, m.Client, current.owner(), current.ZoneID)
	if err != nil {
		return err
	}
	p, settings := api.SDK.AutoScale.NewUpdateAutoScaleVmProfileParams(d.Id()), expandSettings(d)
	tf.SetGiven(p.SetServiceofferingid, offeringID)
	tf.SetGiven(p.SetTemplateid, templateID)
	expandDisplay(d, p.SetFordisplay)
	send := func(ctx context.Context) error {
		request := api.Build(api.SDK.AutoScale.UpdateAutoScaleVmProfile, p).With(settings)
		return m.Client.Exec(withUserData(ctx, d), request)
	}
	switch {
	case templateID != "" || len(settings) > 0:
		var users []*group
		if users, err = groupsWithProfile(ctx, m.Client, current); err == nil {
			err = whileDisabled(ctx, m.Client, users, send)
		}
	case d.HasChanges("service_offering", "display"):
		err = send(ctx)
	}
	if err != nil {
		return err
	}
	return writeMetadata(ctx, d, m.Client)
}

func groupsWithProfile(ctx context.Context, c *api.Client, p *profile) ([]*group, error) {
	return groupsOf(ctx, c, p.owner(), func(g *group) bool { return g.ProfileID == p.ID })
}

func deleteProfile(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.AutoScale.NewDeleteAutoScaleVmProfileParams(d.Id())
	request := api.Build(api.SDK.AutoScale.DeleteAutoScaleVmProfile, p)
	return deleteUnused(ctx, m.Client, request, func() ([]string, error) {
		users, err := groupsOf(ctx, m.Client, storedOwner(tf.StateOf(d)),
			func(g *group) bool { return g.ProfileID == d.Id() })
		return groupNames(users), err
	})
}
