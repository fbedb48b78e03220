package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/origin"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	fromSnapshot = origin.Argument{Key: "snapshot_id", Kind: kinds.Snapshot, Follows: true}
	fromVolume   = origin.Argument{Key: "volume_id", Kind: kinds.Volume}

	// personalDetails are what the server copies from an instance into its template, although they belong to that one
	// instance. Every instance of the template would otherwise let in the first one's keys.
	personalDetails = []string{
		"SSH.PublicKey", "SSH.KeyPairNames", "Encrypted.Password", "password", "cpuNumber", "cpuSpeed", "memory",
	}
)

// planOrigin checks that a new template has one source, with the arguments that go with it.
func planOrigin(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	sources := slices.DeleteFunc([]string{"url", "snapshot_id", "volume_id"},
		func(key string) bool { return !config.Given(key) })
	switch {
	case len(sources) > 1:
		return fmt.Errorf("%s conflicts with %s. A template has one source, so remove the other",
			sources[0], sources[1])
	case d.Id() != "":
		return errors.Join(fromSnapshot.Plan(ctx, d, m), fromVolume.Plan(ctx, d, m))
	case len(sources) == 0:
		return errors.New("a new template needs a source. Set url, snapshot_id or volume_id")
	}
	var problems []error
	for _, key := range []string{"format", "hypervisor", "checksum"} {
		if sources[0] != "url" && config.Given(key) {
			problems = append(problems, fmt.Errorf("%s goes with url, and not with %s. Remove it", key, sources[0]))
		} else if sources[0] == "url" && !config.Given(key) && key != "checksum" {
			problems = append(problems, fmt.Errorf("%s is missing, and a template from a url needs it. Set it", key))
		}
	}
	if sources[0] != "url" && meansAllZones(config.String("zone")) {
		problems = append(problems, fmt.Errorf(`zone cannot be "all" for a template from %s. Leave it out, or list `+
			"the zones in zones", sources[0]))
	}
	if tf.Replaces(ctx) != "" && m.Client.Configured() {
		problems = append(problems, checkVolumeIdle(ctx, m.Client, config.String("volume_id")))
	}
	return errors.Join(problems...)
}

// checkVolumeIdle refuses the volume of a running instance, for which the server tells a plain user no reason.
func checkVolumeIdle(ctx context.Context, c *api.Client, id string) error {
	if id == "" {
		return nil
	}
	v, err := api.ListerOf[cloudstack.Volume](kinds.Volume).Get(ctx, c, id)
	if err != nil || v.Vmstate == "" || v.Vmstate == "Stopped" || v.Vmstate == "Destroyed" {
		return err
	}
	return fmt.Errorf("volume_id names a disk of the instance %q, which is not stopped. First apply power_state = "+
		"\"stopped\" on that instance. Or make a cloudstack_snapshot of the volume and use snapshot_id, which works "+
		"while the instance runs", v.Vmname)
}

// copyIntoTemplate makes the template from a snapshot or a volume, in the zone of that source.
func copyIntoTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta, owner tf.Owner, osTypeID string) error {
	if err := checkVolumeIdle(ctx, m.Client, tf.Get[string](d, "volume_id")); err != nil {
		return err
	}
	name := tf.Get[string](d, "name")
	p := api.SDK.Template.NewCreateTemplateParams(cmp.Or(tf.Get[string](d, "display_text"), name), name, osTypeID)
	tf.SetGiven(p.SetSnapshotid, tf.Get[string](d, "snapshot_id"))
	tf.SetGiven(p.SetVolumeid, tf.Get[string](d, "volume_id"))
	p.SetPasswordenabled(tf.Get[bool](d, "password_enabled"))
	p.SetIsdynamicallyscalable(tf.Get[bool](d, "is_dynamically_scalable"))
	// It becomes public only once the details of its instance are out of it.
	_, err := tf.Create(ctx, d, m, api.Creation[image]{
		Kind: templates.Lister, Request: api.Build(api.SDK.Template.CreateTemplate, p).With(owner.Params()),
		Async: true,
	})
	if err != nil {
		return err
	}
	t, err := templates.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	changes := tf.Merge(withoutPersonalDetails(t), changedFlags(d, map[string]flag{"for_cks": {"forcks", t.Forcks}}))
	if arch := expandArch(d); arch != "" && arch != t.Arch {
		changes["arch"] = arch
	}
	if len(changes) == 0 {
		return nil
	}
	request := api.Build(api.SDK.Template.UpdateTemplate, api.SDK.Template.NewUpdateTemplateParams(t.Id))
	return m.Client.Exec(ctx, request.With(changes).Repeatable())
}

// withoutPersonalDetails returns the parameters that remove [personalDetails], or none if the template has none.
func withoutPersonalDetails(t *image) api.Params {
	kept := maps.Clone(t.Details)
	maps.DeleteFunc(kept, func(key, _ string) bool { return slices.Contains(personalDetails, key) })
	switch len(kept) {
	case len(t.Details):
		return nil
	case 0:
		return api.Params{"cleanupdetails": "true"}
	}
	params := api.Params{}
	for key, value := range kept {
		params["details[0]."+key] = value
	}
	return params
}
