package image

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/gputurn"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// drives is an instance with what its CD drives hold.
type drives struct {
	Name      string `json:"name"`
	State     string `json:"state"`
	ProjectID string `json:"projectid"`
	ZoneID    string `json:"zoneid"`
	GPUCard   string `json:"gpucardname"`
	ISOID     string `json:"isoid"`
	ISOName   string `json:"isoname"`
	// Before release 4.23 an instance has one drive, and these two are missing.
	All   []lookup.Row `json:"isos"`
	Count int          `json:"isomaxcount"`
}

func (vm *drives) attached() []lookup.Row {
	if len(vm.All) == 0 && vm.ISOID != "" {
		return []lookup.Row{{ID: vm.ISOID, Name: vm.ISOName}}
	}
	return vm.All
}

// find returns the position in [drives.attached] of the ISO with this name or ID, or -1.
func (vm *drives) find(iso string) int {
	return slices.IndexFunc(vm.attached(), func(row lookup.Row) bool { return lookup.Ref(row).Is(iso) })
}

func (vm *drives) gpuPool() gputurn.Pool { return gputurn.Pool{ZoneID: vm.ZoneID, Card: vm.GPUCard} }

var instanceDrives = api.ListerOf[drives](kinds.Instance.With(api.Params{"details": "iso,servoff"}))

// AttachISO is the cloudstack_attach_iso resource. Its ID is INSTANCE_ID/ISO_ID.
func AttachISO() *schema.Resource {
	return tf.Resource{
		Description: "Puts an ISO into an instance's CD drive. Destroying this resource takes it out. An instance " +
			"has one drive, unless the setting `vm.iso.max.count` of CloudStack 4.23 allows more. An instance may " +
			"start from a bootable ISO for as long as that is attached.",
		Schema: tf.Schema{
			"iso_id": {
				Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the ISO.",
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_iso")),
			},
			"virtual_machine_id": {
				Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the instance.",
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_instance")),
			},
			"project_id": tf.ComputedText("ID of the instance's project."),
		},
		Needs:  []tf.Need{{Path: "iso_id", Kind: kinds.ISO}, {Path: "virtual_machine_id", Kind: kinds.Instance}},
		Create: attachISO, Read: readAttachedISO, Delete: detachISO, Import: importAttachedISO,
		Timeout: 15 * time.Minute,
		List: tf.Listing{
			Kinds: []api.Kind{instanceDrives.Kind}, Objects: attachedISOs,
			Keep: []tf.RowTest{tf.Unless("state", "Destroyed", "Expunging")},
		},
	}.Build()
}

func attachedISOs(_ context.Context, _ *tf.Meta, vm tf.Row) (found []tf.Found, err error) {
	held := drives{ISOID: vm.Text("isoid"), ISOName: vm.Text("isoname")}
	for _, iso := range vm.Rows("isos") {
		held.All = append(held.All, lookup.Row{ID: iso.Text("id"), Name: iso.Text("name")})
	}
	for _, iso := range held.attached() {
		found = append(found, tf.Found{ID: vm.Text("id") + "/" + iso.ID, Name: vm.Text("name") + " " + iso.Name})
	}
	return found, nil
}

func attachISO(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	instanceID, isoID := tf.Get[string](d, "virtual_machine_id"), tf.Get[string](d, "iso_id")
	unlock, err := m.Client.Lock(ctx, "instance "+instanceID)
	if err != nil {
		return err
	}
	defer unlock()
	vm, err := instanceDrives.Get(ctx, m.Client, instanceID)
	switch {
	case err != nil:
		return err
	case vm.find(isoID) >= 0:
		return fmt.Errorf("the instance %q has this ISO attached already. To manage that here, import it, with this "+
			"resource's name for NAME:\n\n  terraform import cloudstack_attach_iso.NAME %s/%s",
			vm.Name, instanceID, isoID)
	case len(vm.attached()) >= max(vm.Count, 1): // An older server would exchange the ISOs without a word.
		return fmt.Errorf("the instance %q has no free CD drive, because it holds the ISO %q. Detach that first",
			vm.Name, vm.attached()[0].Name)
	}
	request := api.Build(api.SDK.ISO.AttachIso, api.SDK.ISO.NewAttachIsoParams(isoID, instanceID))
	job, _, err := gputurn.Run(ctx, m.Client, vm.gpuPool(), request)
	if job != nil && !api.Refused(err, 0) {
		d.SetId(instanceID + "/" + isoID)
	}
	return err
}

// holder returns the instance while it holds the resource's ISO, and then [tf.ErrGone].
func holder(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*drives, error) {
	id := tf.Get[string](d, "virtual_machine_id")
	vm, err := instanceDrives.GetIn(ctx, m.Client, id, tf.Get[string](d, "project_id"))
	if api.IsNotFound(err, id) ||
		err == nil && (vm.State == "Destroyed" || vm.State == "Expunging" || vm.find(tf.Get[string](d, "iso_id")) < 0) {
		return nil, tf.ErrGone
	}
	return vm, err
}

func readAttachedISO(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	vm, err := holder(ctx, d, m)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Values{"project_id": vm.ProjectID})
}

func detachISO(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	instanceID := tf.Get[string](d, "virtual_machine_id")
	unlock, err := m.Client.Lock(ctx, "instance "+instanceID)
	if err != nil {
		return err
	}
	defer unlock()
	// An older server takes out whichever ISO is there.
	vm, err := holder(ctx, d, m)
	if err != nil {
		return err
	}
	request := api.Build(api.SDK.ISO.DetachIso, api.SDK.ISO.NewDetachIsoParams(instanceID)).
		With(api.Params{"id": tf.Get[string](d, "iso_id")})
	_, _, err = gputurn.Run(ctx, m.Client, vm.gpuPool(), request)
	return err
}

func importAttachedISO(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	given := d.Id()
	at := strings.LastIndex(given, "/")
	if at < 0 {
		return fmt.Errorf("cannot import %q. The accepted forms are INSTANCE/ISO and PROJECT/INSTANCE/ISO, with a "+
			"name or an ID for each", given)
	}
	d.SetId(given[:at])
	if err := tf.Import(kinds.Instance)(ctx, d, m); err != nil {
		return err
	}
	instanceID := d.Id()
	vm, err := instanceDrives.Get(ctx, m.Client, instanceID)
	if err != nil {
		return err
	}
	found := vm.find(given[at+1:])
	if found < 0 {
		return fmt.Errorf("cannot import: the instance %q does not have the ISO %q attached", vm.Name, given[at+1:])
	}
	isoID := vm.attached()[found].ID
	d.SetId(instanceID + "/" + isoID)
	return tf.Set(d, tf.Values{"virtual_machine_id": instanceID, "iso_id": isoID})
}
