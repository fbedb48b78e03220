package image

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// timeout leaves time to download or to copy a large image.
const timeout = 3 * time.Hour

// An image is a template or an ISO in one zone. The server describes both in the same form.
type image = cloudstack.Template

// images is what templates and ISOs have in common.
type images struct {
	api.Lister[image]
	// subject is the word in the names of their commands, and filter is the list parameter that says whose to list.
	subject, filter string
}

var (
	templates = images{api.ListerOf[image](kinds.Template), "Template", "templatefilter"}
	isos      = images{api.ListerOf[image](kinds.ISO), "Iso", "isofilter"}

	errUnlisted = errors.New("CloudStack does not list the new image. It lists a template only if a cluster runs " +
		"the template's hypervisor. Check hypervisor")
)

// own is the kind for the images that a resource can manage.
func (all images) own() api.Kind {
	kind := all.With(api.Params{all.filter: "self"})
	kind.Names.Lists, kind.Names.Elsewhere, kind.Names.Hint = nil, nil, ""
	return kind
}

// get returns the image's row in the resource's zone. It has one in each zone that it was copied to.
func (all images) get(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*image, error) {
	t, err := all.Get(ctx, m.Client, d.Id())
	if err != nil || inOwnZone(d, t) {
		return t, err
	}
	copies, err := all.List(ctx, m.Client, api.Params{"id": d.Id()})
	if own := slices.IndexFunc(copies, func(row *image) bool { return inOwnZone(d, row) }); own >= 0 {
		return copies[own], nil
	}
	return t, err
}

// register sends a registration, and saves the new image's ID.
func (all images) register(ctx context.Context, d *schema.ResourceData, m *tf.Meta, r api.Request) (*image, error) {
	name, url := tf.Get[string](d, "name"), tf.Get[string](d, "url")
	return tf.Create(ctx, d, m, api.Creation[image]{
		Kind: api.ListerOf[image](all.own().With(api.Params{"showunique": "true"})), Request: r,
		Matches: func(t *image) bool { return t.Name == name && (t.Url == "" || t.Url == url) },
	})
}

// updatePermissions sends the flags that are written and differ from those of the image.
func (all images) updatePermissions(ctx context.Context, d *schema.ResourceData, m *tf.Meta, t *image) error {
	changes := changedFlags(d, map[string]flag{
		"is_public": {"ispublic", t.Ispublic}, "is_featured": {"isfeatured", t.Isfeatured},
		"is_extractable": {"isextractable", t.Isextractable},
	})
	if len(changes) == 0 {
		return nil
	}
	request := api.Command("update"+all.subject+"Permissions", changes.With(api.Params{"id": d.Id()}))
	err := m.Client.Exec(ctx, request.Repeatable())
	if api.Refused(err, api.CodeInvalid, "neither admin nor owner") {
		return fmt.Errorf("%w. In a project, only an admin can set is_featured or change is_public and "+
			"is_extractable. To change the last two, use -replace, which registers the %s again", err, all.Noun)
	}
	return err
}

// A flag is a parameter with the value that the server has for it.
type flag struct {
	param string
	value bool
}

func changedFlags(d *schema.ResourceData, flags map[string]flag) api.Params {
	plan, changes := tf.PlanOf(d), api.Params{}
	for key, f := range flags {
		if tf.ConfigOf(d).Has(key) && plan.Bool(key) != f.value {
			changes[f.param] = fmt.Sprint(plan.Bool(key))
		}
	}
	return changes
}

// await waits until these zones have the image ready, or every zone if none is given. A limit of 0 is no limit.
func (all images) await(ctx context.Context, c *api.Client, id string, limit time.Duration, zoneIDs ...string) error {
	deadline, status := time.Now().Add(limit), ""
	err := api.Poll(ctx, "the download of "+all.Noun+" "+id, func() (bool, error) {
		copies, err := all.List(ctx, c, api.Params{"id": id})
		if err != nil {
			return false, err
		}
		if len(copies) == 0 {
			return false, errUnlisted
		}
		late := slices.DeleteFunc(copies, func(t *image) bool {
			return t.Isready || len(zoneIDs) > 0 && !slices.Contains(zoneIDs, t.Zoneid)
		})
		if len(late) == 0 {
			return true, nil
		}
		failed := slices.IndexFunc(late, downloadFailed)
		shown := late[max(failed, 0)]
		status = fmt.Sprintf("Its status in zone %s is %q", shown.Zonename, shown.Status)
		switch {
		case failed >= 0:
			return false, fmt.Errorf("the download of the %s failed. Check url and checksum, and that the zone can "+
				"reach url", all.Noun)
		case limit > 0 && time.Now().After(deadline):
			return false, fmt.Errorf("the %s is not ready after %s. Check that the zone can reach url, "+
				"or raise is_ready_timeout", all.Noun, limit)
		}
		return false, nil
	})
	if err != nil && status != "" {
		return fmt.Errorf("%w. %s", err, status)
	}
	return err
}

// downloadFailed reports whether every store of the zone has given up.
func downloadFailed(t *image) bool {
	return len(t.Downloaddetails) > 0 && !slices.ContainsFunc(t.Downloaddetails, func(store map[string]string) bool {
		return store["downloadState"] != "DOWNLOAD_ERROR" && store["downloadState"] != "ABANDONED"
	})
}
