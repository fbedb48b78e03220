// Package sharedfs manages shared file systems: disks that a file server of CloudStack's own exports over NFS.
package sharedfs

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/destroyed"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// States of a file system. Running is only a value of power_state, where the server says Ready.
const (
	stateReady     = "Ready"
	stateRunning   = "Running"
	stateStopped   = "Stopped"
	stateError     = "Error"
	stateDestroyed = "Destroyed"
	stateExpunging = "Expunging"
)

const gibibyte = 1 << 30

type filesystem struct {
	ID                  string `json:"id"`
	Name                string `json:"name"`
	Description         string `json:"description"`
	State               string `json:"state"`
	Format              string `json:"filesystem"`
	Path                string `json:"path"`
	Bytes               int64  `json:"size"`
	ZoneID              string `json:"zoneid"`
	ZoneName            string `json:"zonename"`
	Account             string `json:"account"`
	DomainID            string `json:"domainid"`
	ProjectID           string `json:"projectid"`
	Project             string `json:"project"`
	InstanceID          string `json:"virtualmachineid"`
	InstanceState       string `json:"vmstate"`
	VolumeID            string `json:"volumeid"`
	DiskOfferingID      string `json:"diskofferingid"`
	DiskOfferingName    string `json:"diskofferingname"`
	ServiceOfferingID   string `json:"serviceofferingid"`
	ServiceOfferingName string `json:"serviceofferingname"`
	NICs                []nic  `json:"nic"`
}

type nic struct {
	NetworkID string `json:"networkid"`
	IPAddress string `json:"ipaddress"`
}

var filesystems = api.ListerOf[filesystem](kinds.SharedFilesystem)

func (f *filesystem) size() int { return int(f.Bytes / gibibyte) }

func (f *filesystem) isDestroyed() bool {
	return f.State == stateDestroyed || f.State == stateExpunging
}

// isServing is false also for a file system that is still listed as Ready after its server has stopped.
func (f *filesystem) isServing() bool {
	return f.State == stateReady && f.InstanceState != stateStopped
}

// nicIn returns the server's NIC in the network, or else its first one. More can be added outside Terraform.
func (f *filesystem) nicIn(networkID string) (first nic) {
	for _, n := range f.NICs {
		if n.NetworkID == networkID {
			return n
		}
		first = cmp.Or(first, n)
	}
	return first
}

// Filesystem is the cloudstack_shared_filesystem resource.
func Filesystem() *schema.Resource {
	return tf.Resource{
		Description: "A file system that the instances of one network mount over NFS. CloudStack runs a small file " +
			"server for it, which counts as an instance of its owner. Mount it from `ip_address` and `path`.\n\n" +
			"It grows in place and while it is in use, but never shrinks. A change of either offering stops the " +
			"file server and starts it again, and the plan warns about that.",
		Kind: kinds.SharedFilesystem, Schema: filesystemSchema(), Since: map[string]api.Release{"": "4.20"},
		Needs: []tf.Need{
			tf.ProjectNeed, tf.ZoneNeed,
			{Path: "network_id", Kind: kinds.Network, Ownership: tf.SameProject},
			{Path: "disk_offering", Kind: kinds.DiskOffering, InZone: true},
			{Path: "service_offering", Kind: kinds.ServiceOffering, InZone: true},
		},
		List: tf.Listing{
			Keep: []tf.RowTest{tf.Unless("state", stateDestroyed, stateExpunging), tf.Unless("virtualmachineid", "")},
			Note: "File systems that are destroyed, or whose creation has failed, are left out.",
		},
		Create: createFilesystem, Read: readFilesystem, Update: updateFilesystem, Delete: deleteFilesystem,
		Import: importFilesystem, Plan: planFilesystem, Timeout: 30 * time.Minute,
	}.Build()
}

func getFilesystem(ctx context.Context, d *schema.ResourceData, c *api.Client) (*filesystem, error) {
	return filesystems.GetIn(ctx, c, d.Id(), tf.Get[string](d, "project_id"))
}

func createFilesystem(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	zoneID, err := lookup.ID(ctx, m.Client, kinds.Zone, tf.Get[string](d, "zone"), nil)
	if err != nil {
		return err
	}
	serviceOfferingID, err := expandServiceOffering(ctx, d, m.Client, zoneID)
	if err != nil {
		return err
	}
	disk, err := expandDisk(ctx, d, m.Client, zoneID)
	if err = cmp.Or(err, d.Set("project_id", owner.ProjectID)); err != nil {
		return err
	}
	format := cmp.Or(tf.Chosen(d, "filesystem", formats...), formats[0])
	p := api.SDK.SharedFileSystem.NewCreateSharedFileSystemParams(disk.offering.Id, format, tf.Get[string](d, "name"),
		tf.Get[string](d, "network_id"), serviceOfferingID, zoneID)
	tf.SetGiven(p.SetDescription, tf.Get[string](d, "description"))
	request := api.Build(api.SDK.SharedFileSystem.CreateSharedFileSystem, p).With(disk.params()).With(owner.Params())
	f, err := tf.Create(ctx, d, m, api.Creation[filesystem]{Kind: filesystems, Request: request, Async: true})
	if err != nil || wantsRunning(d) {
		return err
	}
	return stop(ctx, m.Client, f)
}

func readFilesystem(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	f, err := getFilesystem(ctx, d, m.Client)
	switch {
	case err != nil:
		return err
	case f.State == stateDestroyed:
		tf.Warn(ctx, fmt.Sprintf("The shared file system %q was destroyed outside Terraform", f.Name),
			"Its data is kept until CloudStack expunges it. To keep the data, recover the file system and import it "+
				"by its ID, %s.", f.ID)
		return tf.ErrGone
	case f.isDestroyed():
		return tf.ErrGone
	case f.InstanceID == "": // Its creation has failed or is still running, so there is no disk or network to report.
		return tf.Set(d, tf.Values{"state": f.State})
	}
	return tf.Set(d, tf.Merge(flattenFilesystem(f, tf.Get[string](d, "network_id")),
		tf.FlattenReference(d, "zone", lookup.Ref{ID: f.ZoneID, Name: f.ZoneName}),
		tf.FlattenProject(d, f.ProjectID, f.Project),
		tf.FlattenReference(d, "disk_offering", lookup.Ref{ID: f.DiskOfferingID, Name: f.DiskOfferingName}),
		tf.FlattenReference(d, "service_offering", lookup.Ref{ID: f.ServiceOfferingID, Name: f.ServiceOfferingName}),
		tf.Values{"size": askedSize(d, f), "allocated_size": f.size()}))
}

func importFilesystem(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(kinds.SharedFilesystem)(ctx, d, m); err != nil {
		return err
	}
	f, err := getFilesystem(ctx, d, m.Client)
	switch {
	case err != nil:
		return err
	case f.isDestroyed():
		return fmt.Errorf("cannot import the shared file system %q, which is destroyed. Recover it first", f.Name)
	case f.InstanceID == "":
		return fmt.Errorf("cannot import the shared file system %q: it is in state %s and has no file server",
			f.Name, f.State)
	}
	return nil
}

func deleteFilesystem(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	f, err := getFilesystem(ctx, d, m.Client)
	if err != nil || f.isDestroyed() {
		return err
	}
	expunge := tf.Get[bool](d, "expunge") || f.State == stateError
	p := api.SDK.SharedFileSystem.NewDestroySharedFileSystemParams()
	p.SetId(f.ID)
	p.SetForced(true) // It stops the file server first.
	p.SetExpunge(expunge)
	request := api.Build(api.SDK.SharedFileSystem.DestroySharedFileSystem, p)
	if expunge {
		// No later run would know of the disk, so Ctrl-C does not part the two steps.
		return api.FinishOrUndo(ctx, func(ctx context.Context) error {
			err := m.Client.Exec(ctx, request)
			if err == nil {
				expungeVolume(ctx, m.Client, f)
			}
			return err
		}, nil)
	}
	if err = m.Client.Exec(ctx, request); err == nil {
		server := &cloudstack.VirtualMachine{Id: f.InstanceID, Name: "file server of " + f.Name}
		for _, n := range f.NICs {
			server.Nic = append(server.Nic, cloudstack.Nic{Networkid: n.NetworkID})
		}
		tf.Shared[destroyed.Instances](m).Add(server)
	}
	return err
}

// expungeVolume removes the disk, which the server only marks as destroyed when it expunges a file system.
func expungeVolume(ctx context.Context, c *api.Client, f *filesystem) {
	if f.VolumeID == "" {
		return
	}
	request := api.Build(api.SDK.Volume.DeleteVolume, api.SDK.Volume.NewDeleteVolumeParams(f.VolumeID)).Repeatable()
	if err := api.ListerOf[lookup.Row](kinds.Volume).Delete(ctx, c, f.VolumeID, f.ProjectID, request); err != nil {
		tf.Warn(ctx, fmt.Sprintf("The disk of the shared file system %q is not expunged yet", f.Name),
			"CloudStack removes the destroyed volume %s later. Removing it now failed: %s.", f.VolumeID, err)
	}
}

func flattenFilesystem(f *filesystem, networkID string) tf.Values {
	n, power := f.nicIn(networkID), stateStopped
	if f.isServing() {
		power = stateRunning
	}
	return tf.Values{
		"id": f.ID, "name": f.Name, "description": f.Description, "filesystem": f.Format, "size": f.size(),
		"state": f.State, "power_state": power, "network_id": n.NetworkID, "ip_address": n.IPAddress, "path": f.Path,
		"virtual_machine_id": f.InstanceID, "volume_id": f.VolumeID, "zone_id": f.ZoneID, "zone_name": f.ZoneName,
		"disk_offering_id": f.DiskOfferingID, "disk_offering_name": f.DiskOfferingName,
		"service_offering_id": f.ServiceOfferingID, "service_offering_name": f.ServiceOfferingName,
		"project": f.Project, "project_id": f.ProjectID, "project_name": f.Project,
	}
}

// FilesystemSource is the cloudstack_shared_filesystem data source.
func FilesystemSource() *schema.Resource {
	attributes := filesystemSchema()
	for _, key := range []string{"zone", "disk_offering", "service_offering", "expunge", "allocated_size"} {
		delete(attributes, key)
	}
	attributes["filesystem"].Description = "`XFS` or `EXT4`."
	attributes["size"].Description = "Size in GiB."
	attributes["power_state"].Description = "`Running` or `Stopped`."
	attributes["network_id"].Description = "ID of the network in which it is exported."
	return datasource.Source[filesystem]{
		Kind: filesystems, Attributes: attributes,
		Flatten: func(f *filesystem) tf.Values { return flattenFilesystem(f, "") },
		Keys:    map[string]string{"name": "name", "zone_id": "zoneid", "network_id": "networkid"},
		Keep:    func(_ *schema.ResourceData, f *filesystem) bool { return !f.isDestroyed() },
	}.Singular("Finds a shared file system, with the address and the path to mount. It needs CloudStack 4.20 or later.")
}
