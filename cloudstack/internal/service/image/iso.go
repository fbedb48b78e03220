package image

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	maxISOName = 251
	// noOS is the OS type that the server gives an ISO that is not bootable.
	noOS = "None"
)

// ISO is the cloudstack_iso resource.
func ISO() *schema.Resource {
	return tf.Resource{
		Description: "An ISO image that CloudStack downloads from a URL. `cloudstack_attach_iso` puts it into an " +
			"instance's CD drive, and the `iso` argument of `cloudstack_instance` installs from it. The create waits " +
			"for the download. CloudStack refuses to delete an ISO that is attached.",
		Schema: isoSchema(), Kind: kinds.ISO,
		Needs:  []tf.Need{tf.ProjectNeed, zoneNeed, zonesNeed, {Path: "os_type", Kind: kinds.OSType}},
		Since:  map[string]api.Release{"arch": "4.20"},
		Create: createISO, Read: readISO, Update: updateISO, Delete: deleteISO, Import: tf.Import(isos.own()),
		Plan: planISO, Timeout: timeout, TagType: "ISO",
		List: tf.Listing{
			Kinds: []api.Kind{isos.own(), kinds.ISO.With(api.Params{"isofilter": "all"})},
			Keep:  []tf.RowTest{tf.Unless("account", "system"), inOwnDomains},
			Note: "The ISOs that come with CloudStack or with a Kubernetes version are left out. So are those that " +
				"you may only use.",
		},
	}.Build()
}

func isoSchema() tf.Schema {
	osType := tf.Reference("os_type", schema.Schema{
		Optional: true, Computed: true,
		Description: "Description or ID of the OS type that the ISO installs, such as `Ubuntu 22.04 LTS`. A " +
			"bootable ISO needs it, and any other has none.",
	})
	return tf.Merge(imageSchema(isos), osType, tf.Schema{
		"name": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Text(maxISOName)),
			Description: "Name of the ISO.",
		},
		"url": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.URL(maxURL),
			DiffSuppressFunc: unreportedURL,
			Description: "URL from which CloudStack downloads the image. The file name must end with `.iso`, " +
				"or with that and `.gz`, `.bz2` or `.zip`. A new ISO needs it.",
		},
		"bootable": {
			Type: schema.TypeBool, Optional: true, Default: true,
			Description: "Whether an instance can start from the ISO.",
		},
	})
}

func planISO(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config, bootable := tf.ConfigOf(d), tf.Get[bool](d, "bootable")
	if d.Id() == "" && !config.Given("url") {
		return errors.New("url is missing, and a new ISO needs it. Set it")
	}
	var problem error
	switch osType := config.String("os_type"); {
	case !config.Known("bootable") || !config.Known("os_type"):
	case bootable && strings.EqualFold(cmp.Or(osType, tf.StateOf(d).String("os_type"), noOS), noOS):
		problem = errors.New("os_type is missing, and a bootable ISO needs it. Set it, or set bootable = false")
	case d.Id() == "" && !bootable && osType != "" && !strings.EqualFold(osType, noOS):
		problem = errors.New("os_type is set, but CloudStack drops it for an ISO that is not bootable. Remove it")
	}
	return errors.Join(tf.UnlessDrifted(ctx, d, problem, "bootable"), tf.PlanReference(d, "os_type"),
		isos.planZones(ctx, d, m))
}

func createISO(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, ownerErr := m.Owner(ctx, d)
	zoneIDs, zoneErr := wantedZoneIDs(ctx, d, m.Client)
	osType, osTypeErr := changedOSType(ctx, d, m.Client)
	if err := cmp.Or(ownerErr, zoneErr, osTypeErr); err != nil {
		return err
	}
	name := tf.Get[string](d, "name")
	p := api.SDK.ISO.NewRegisterIsoParams(cmp.Or(tf.Get[string](d, "display_text"), name), name,
		tf.Get[string](d, "url"), append(zoneIDs, allZonesID)[0])
	p.SetBootable(tf.Get[bool](d, "bootable"))
	request := api.Build(api.SDK.ISO.RegisterIso, p).With(tf.Merge(expandOptions(d), osType, owner.Params()))
	iso, err := isos.register(ctx, d, m, request)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkOptionsKept(d, iso), isos.updatePermissions(ctx, d, m, iso)); err != nil {
		return err
	}
	if err := isos.await(ctx, m.Client, d.Id(), 0); err != nil || len(zoneIDs) < 2 {
		return err
	}
	return isos.copyTo(ctx, m.Client, d.Id(), zoneIDs)
}

func readISO(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	iso, err := isos.get(ctx, d, m)
	if err != nil {
		return err
	}
	zones, err := isos.flattenZones(ctx, d, m, iso)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenImage(d, m, iso), zones, tf.Values{"bootable": iso.Bootable}))
}

func updateISO(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	return isos.update(ctx, d, m, changedParams(d, "bootable"))
}

func deleteISO(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	return explainInUse(m.Client.Exec(ctx, api.Build(api.SDK.ISO.DeleteIso, api.SDK.ISO.NewDeleteIsoParams(d.Id()))))
}

// changedOSType returns the parameter for a new or changed os_type.
func changedOSType(ctx context.Context, d *schema.ResourceData, c *api.Client) (api.Params, error) {
	written := tf.Get[string](d, "os_type")
	if written == "" || !d.HasChange("os_type") {
		return nil, nil
	}
	id, err := lookup.ID(ctx, c, kinds.OSType, written, nil)
	return api.Params{"ostypeid": id}, err
}
