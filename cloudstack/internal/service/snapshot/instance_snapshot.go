package snapshot

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const diskAndMemory = "DiskAndMemory"

var instanceSnapshots = api.ListerOf[cloudstack.VMSnapshot](kinds.InstanceSnapshot)

// InstanceSnapshot is the cloudstack_instance_snapshot resource.
func InstanceSnapshot() *schema.Resource {
	return tf.Resource{
		Description: "A snapshot of all disks of an instance, and optionally of its memory. It stays on the " +
			"instance's own storage and is deleted with the instance, so it can undo a change but is not a " +
			"backup. To go back to it, use the UI or the `revertToVMSnapshot` command.\n\nWhile an instance has such " +
			"a snapshot, CloudStack refuses to attach, detach or resize its disks, and to add or remove its NICs. " +
			"If the same configuration attaches disks to the instance, list them in `depends_on`.",
		Schema: tf.Merge(instanceSnapshotSchema(), tf.Schema{"quiesce": quiesceSchema()}),
		Kind:   kinds.InstanceSnapshot, Needs: []tf.Need{{Path: "virtual_machine_id", Kind: kinds.Instance}},
		Create: createInstanceSnapshot, Read: readInstanceSnapshot, Delete: deleteInstanceSnapshot,
		Import: tf.Import(kinds.InstanceSnapshot), Plan: planInstanceSnapshot, Timeout: timeout, TagType: "VMSnapshot",
	}.Build()
}

func instanceSnapshotSchema() tf.Schema {
	return tf.Merge(inheritedProject(), tf.Schema{
		"virtual_machine_id": {
			Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the instance.",
			ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_instance")),
		},
		"name": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(tf.MaxText),
			Description:      "Name of the snapshot.",
		},
		"description": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: tf.AfterCreation,
			Description: "Description of the snapshot. CloudStack cannot change it, so an existing snapshot keeps " +
				"its description.",
		},
		"with_memory": {
			Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
			Description: "Whether the snapshot holds the memory too. Only a running instance can have such a " +
				"snapshot taken. The memory of a GPU is not saved. If you leave this out, a new snapshot holds " +
				"only the disks.",
		},
		"current": tf.Computed(schema.TypeBool, "Whether the instance's disks now build on this snapshot."),
		"state":   tf.ComputedText("State of the snapshot, such as `Ready`."),
		"created": tf.ComputedText("When the snapshot was taken."),
	})
}

func planInstanceSnapshot(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	written, stored := config.String("description"), tf.StateOf(d).String("description")
	if d.Id() != "" && written != "" && written != stored &&
		!tf.Changing(d, "name", "virtual_machine_id", "with_memory") {
		tf.Warn(ctx, "The instance snapshot keeps its description",
			"CloudStack cannot change a description, so it stays %q. To end this warning, write that description "+
				"again, or remove the argument.", stored)
	}
	id := config.String("virtual_machine_id")
	if tf.Replaces(ctx) == "" || !config.Bool("with_memory") || id == "" || !m.Client.Configured() {
		return nil
	}
	vm, err := api.ListerOf[cloudstack.VirtualMachine](kinds.Instance).Get(ctx, m.Client, id)
	if err == nil && vm.State == "Stopped" {
		return fmt.Errorf("with_memory is true, but the instance %q is stopped, so this plan would delete the "+
			"snapshot and then fail to take another. Start the instance first, or set with_memory = false", vm.Name)
	}
	return err
}

func createInstanceSnapshot(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	withMemory := tf.Get[bool](d, "with_memory")
	p := api.SDK.Snapshot.NewCreateVMSnapshotParams(tf.Get[string](d, "virtual_machine_id"))
	p.SetSnapshotmemory(withMemory)
	tf.SetGiven(p.SetName, tf.Get[string](d, "name"))
	tf.SetGiven(p.SetDescription, tf.Get[string](d, "description"))
	tf.SetGiven(p.SetQuiescevm, tf.Get[bool](d, "quiesce"))
	return whenIdle(ctx, d, m, func() error {
		s, err := tf.Create(ctx, d, m, api.Creation[cloudstack.VMSnapshot]{
			Kind: instanceSnapshots, Request: api.Build(api.SDK.Snapshot.CreateVMSnapshot, p),
			Key: "vmsnapshot", Async: true,
		})
		if err == nil && withMemory && s.Type != diskAndMemory {
			return errors.New("the instance's storage cannot save its memory, so the snapshot holds only the disks. " +
				"Set with_memory = false")
		}
		return err
	})
}

// whenIdle runs a change once no other snapshot of the instance or of its volumes is being taken or deleted.
func whenIdle(ctx context.Context, d *schema.ResourceData, m *tf.Meta, change func() error) error {
	id := tf.Get[string](d, "virtual_machine_id")
	unlock, err := m.Client.Lock(ctx, "instance "+id)
	if err != nil {
		return err
	}
	defer unlock()
	before := d.Id()
	return api.Poll(ctx, "the other snapshots of instance "+id, func() (bool, error) {
		if err := change(); d.Id() != before || !api.Refused(err, 0, "other active") {
			return true, err
		}
		return false, nil
	})
}

func readInstanceSnapshot(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	s, err := tf.Fetch(ctx, d, m, instanceSnapshots)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenInstanceSnapshot(s), tf.FlattenTags(d, m, s.Tags),
		tf.Values{"name": lookup.AsWritten(tf.Get[string](d, "name"), s.Displayname)}))
}

func deleteInstanceSnapshot(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	request := api.Build(api.SDK.Snapshot.DeleteVMSnapshot, api.SDK.Snapshot.NewDeleteVMSnapshotParams(d.Id()))
	return whenIdle(ctx, d, m, func() error { return m.Client.Exec(ctx, request) })
}

func flattenInstanceSnapshot(s *cloudstack.VMSnapshot) tf.Values {
	return tf.Values{
		"virtual_machine_id": s.Virtualmachineid, "name": s.Displayname, "description": s.Description,
		"with_memory": s.Type == diskAndMemory, "current": s.Current, "state": s.State, "created": s.Created,
		"project_id": s.Projectid,
	}
}
