package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	maxURL         = 2048
	maxDisplayText = 4096
)

var checksumAlgorithm = regexp.MustCompile(`^\{[^}]*\}`)

func optionalFlag(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeBool, Optional: true, Computed: true, Description: description}
}

// imageSchema holds the arguments that templates and ISOs share.
func imageSchema(all images) tf.Schema {
	return tf.Merge(tf.ProjectSchema(), zoneSchema(all), all.zonesSchema(), tf.Schema{
		"display_text": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(maxDisplayText),
			Description: "Description of the " + all.Noun + ". By default it is the name.",
		},
		"checksum": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(tf.MaxText),
			DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
				return old != "" && sameChecksum(old, planned)
			},
			Description: "Checksum that the download must have. Write an MD5 sum alone, and any other with its " +
				"algorithm in front, as in `{SHA-256}9f86...`.",
		},
		"arch": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			DiffSuppressFunc: tf.IgnoreCase,
			Description:      "CPU architecture of the image: `x86_64` (the default) or `aarch64`.",
		},
		"is_dynamically_scalable": optionalFlag(
			"Whether its instances can be given more CPUs and memory while they run."),
		"is_extractable":   optionalFlag("Whether the image may be downloaded from CloudStack."),
		"is_featured":      optionalFlag("Whether a public " + all.Noun + " is listed as featured."),
		"is_public":        optionalFlag("Whether every account may use it."),
		"password_enabled": optionalFlag("Whether its instances take a password from CloudStack."),
		"is_ready":         tf.Computed(schema.TypeBool, "Whether the download has finished."),
	})
}

// sameChecksum leaves out the algorithm, as the server's replies do.
func sameChecksum(a, b string) bool {
	return strings.EqualFold(checksumAlgorithm.ReplaceAllString(a, ""), checksumAlgorithm.ReplaceAllString(b, ""))
}

// unreportedURL accepts any URL for an image that was imported from a server that does not report it.
func unreportedURL(_, old, _ string, d *schema.ResourceData) bool {
	state := tf.StateOf(d)
	return old == "" && d.Id() != "" && !state.Given("snapshot_id") && !state.Given("volume_id")
}

func expandArch(d tf.Getter) string { return strings.ToLower(tf.Get[string](d, "arch")) }

// paramOf returns the parameter of an argument, which is its name without underscores.
func paramOf(key string) string { return strings.ReplaceAll(key, "_", "") }

// expandOptions returns the optional parameters that both kinds of registration take.
func expandOptions(d *schema.ResourceData) api.Params {
	params := api.WithoutEmpty(api.Params{"arch": expandArch(d), "checksum": tf.Get[string](d, "checksum")})
	for _, key := range []string{
		"is_public", "is_featured", "is_extractable", "password_enabled", "is_dynamically_scalable",
	} {
		params[paramOf(key)] = fmt.Sprint(tf.Get[bool](d, key))
	}
	return params
}

// changedParams returns the parameters of those arguments that the update changes.
func changedParams(d *schema.ResourceData, keys ...string) api.Params {
	params := api.Params{}
	for _, key := range keys {
		if d.HasChange(key) {
			params[paramOf(key)] = fmt.Sprint(d.Get(key))
		}
	}
	return params
}

// update changes what templates and ISOs share, and sends the further changes along.
func (all images) update(ctx context.Context, d *schema.ResourceData, m *tf.Meta, further api.Params) error {
	osType, err := changedOSType(ctx, d, m.Client)
	if err != nil {
		return err
	}
	changes := tf.Merge(further, osType,
		changedParams(d, "name", "display_text", "password_enabled", "is_dynamically_scalable"))
	if d.HasChange("arch") {
		changes["arch"] = expandArch(d)
	}
	if len(changes) > 0 {
		request := api.Command("update"+all.subject, changes.With(api.Params{"id": d.Id()}))
		if err := m.Client.Exec(ctx, request.Repeatable()); err != nil {
			return err
		}
	}
	t, err := all.get(ctx, d, m) // The update's own reply is incomplete.
	if err != nil {
		return err
	}
	if err := checkOptionsKept(d, t); err != nil {
		return err
	}
	if err := all.updatePermissions(ctx, d, m, t); err != nil {
		return err
	}
	return all.updateZones(ctx, d, m)
}

// checkOptionsKept finds the arguments that an older management server has dropped, as can happen in the middle of
// an upgrade.
func checkOptionsKept(d *schema.ResourceData, t *image) error {
	switch plan := tf.PlanOf(d); {
	case plan.Bool("for_cks") && !t.Forcks:
		return errors.New("the server did not keep for_cks. Every management server needs CloudStack 4.21 or later")
	case plan.String("arch") != "" && t.Arch == "":
		return errors.New("the server did not keep arch. Every management server needs CloudStack 4.20 or later")
	}
	return nil
}

func flattenImage(d *schema.ResourceData, m *tf.Meta, t *image) tf.Values {
	return tf.Merge(tf.FlattenTags(d, m, t.Tags),
		tf.FlattenReference(d, "os_type", lookup.Ref{ID: t.Ostypeid, Name: t.Ostypename}),
		tf.FlattenProject(d, t.Projectid, t.Project),
		tf.Values{
			"name": t.Name, "display_text": t.Displaytext, "url": cmp.Or(t.Url, tf.Get[string](d, "url")),
			"arch": tf.AsWritten(d, "arch", t.Arch), "is_dynamically_scalable": t.Isdynamicallyscalable,
			"is_extractable": t.Isextractable, "is_featured": t.Isfeatured, "is_public": t.Ispublic,
			"password_enabled": t.Passwordenabled, "is_ready": t.Isready,
			// It was checked at the download, and some storage later reports a checksum of its own.
			"checksum": cmp.Or(tf.Get[string](d, "checksum"), t.Checksum),
		})
}
