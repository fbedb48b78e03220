package gpu

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const typeDescription = "Type of the device: `PCI`, `MDEV`, or `VGPUOnly` for a GPU that only hosts vGPUs."

var deviceTypes = []string{"PCI", "MDEV", "VGPUOnly"}

// Device is the cloudstack_gpu_device resource.
func Device() *schema.Resource {
	return tf.Resource{
		Description: "A unit on a host that an instance can be given: a whole GPU, a virtual function or a mediated " +
			"device. CloudStack registers the devices that a host reports. So you usually import a device, and set " +
			"`managed = false` while it is faulty.\n\n" +
			"A device that its host does not report goes into the `Error` state within a minute. If you delete a " +
			"device that its host does report, it comes back in service under a new ID. A device cannot be changed " +
			"or deleted while an instance holds it. In an import ID, the NAME of a device is its bus address.",
		Schema: deviceSchema(),
		Kind:   kinds.GPUDevice, NamedBy: []string{"bus_address"}, Since: withGPUs,
		Needs: []tf.Need{
			{Path: "host_id", Kind: kinds.Host}, {Path: "parent_id", Kind: kinds.GPUDevice},
			{Path: "gpu_card_id", Kind: kinds.GPUCard}, {Path: "vgpu_profile_id", Kind: kinds.VGPUProfile},
		},
		Create: createDevice, Read: readDevice, Update: updateDevice, Delete: deleteDevice,
		Import: importDevice, Plan: planDevice,
	}.Build()
}

// DevicesSource is the cloudstack_gpu_devices data source.
func DevicesSource() *schema.Resource {
	source := datasource.Source[cloudstack.GpuDevice]{
		Kind: devices, Attributes: deviceAttributes(), Flatten: flattenDevice, Name: deviceName, Verify: verifyDevice,
		Keys: map[string]string{
			"host_id": "hostid", "gpu_card_id": "gpucardid", "vgpu_profile_id": "vgpuprofileid",
			"virtual_machine_id": "virtualmachineid",
			"bus_address":        "", "type": "", "parent_id": "", "state": "", "managed": "",
		},
	}.Plural("gpu_devices", "Lists the GPU devices on hosts. Only root admins may use it. To count the free devices, "+
		"use `cloudstack_gpu_capacity`.")
	source.Schema["gpu_devices"].Description = "The matches, ordered by host name and then bus address."
	return source
}

func deviceSchema() tf.Schema {
	address := tf.ForceNew(tf.RequiredText("Address on the host, such as `3b:00.0`, or the UUID of a mediated device."))
	address.DiffSuppressFunc = func(_, old, planned string, _ *schema.ResourceData) bool {
		return old != "" && sameAddress(old, planned)
	}
	parent := tf.IDArgument("ID of the GPU that hosts this vGPU. Discovery overwrites it. CloudStack cannot clear it, "+
		"so the device keeps its parent if you leave this out.",
		"Use the id of another cloudstack_gpu_device")
	parent.Computed = true
	return tf.Schema{
		"host_id":     tf.ForceNew(tf.Required(tf.IDArgument("ID of the host.", hostRemedy))),
		"bus_address": address,
		"gpu_card_id": tf.Required(tf.IDArgument("ID of the card.", cardRemedy)),
		"vgpu_profile_id": tf.Required(tf.IDArgument(
			"ID of the profile, which belongs to the device's card.", profileRemedy)),
		"type": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.OneOf(deviceTypes...),
			DiffSuppressFunc: tf.IgnoreCase,
			Description:      typeDescription + " A new device is `PCI` by default. Discovery overwrites the type.",
		},
		"parent_id": parent,
		"numa_node": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "NUMA node of the device. It is `-1` if the node is not known.",
		},
		"managed": {
			Type: schema.TypeBool, Optional: true, Default: true,
			Description: "Whether the device is in service. The value `false` takes it out of service, but not the " +
				"vGPUs that it hosts.",
		},

		"state": tf.ComputedText(
			"State of the device: `Free`, `Allocated`, `PartiallyAllocated` or `Error`."),
		"host_name":          tf.ComputedText("Name of the host."),
		"gpu_card_name":      tf.ComputedText("Name of the card."),
		"vgpu_profile_name":  tf.ComputedText("Name of the profile."),
		"virtual_machine_id": tf.ComputedText("ID of the instance that holds it, if any."),
	}
}

// deviceAttributes describe a device that is only read.
func deviceAttributes() tf.Schema {
	return tf.Merge(deviceSchema(), tf.Schema{
		"type": tf.ComputedText(typeDescription),
		"parent_id": tf.IDArgument(
			"ID of the GPU that hosts this vGPU, if any.", "Use the id of a cloudstack_gpu_device"),
		"managed": tf.Computed(schema.TypeBool, "Whether it is in service."),
	})
}

func planDevice(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	var failures []error
	for _, parent := range []string{"gpu_card", "vgpu_profile"} {
		if tf.Changing(d, parent+"_id") {
			failures = append(failures, d.SetNewComputed(parent+"_name"))
		}
	}
	return errors.Join(failures...)
}

func createDevice(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	host, address := tf.Get[string](d, "host_id"), strings.TrimSpace(tf.Get[string](d, "bus_address"))
	card, profile := tf.Get[string](d, "gpu_card_id"), tf.Get[string](d, "vgpu_profile_id")
	p := api.SDK.GPU.NewCreateGpuDeviceParams(address, card, host, profile)
	_, err := tf.Create(ctx, d, m, api.Creation[cloudstack.GpuDevice]{
		Kind: devices, Request: api.Build(api.SDK.GPU.CreateGpuDevice, p).With(expandDevice(d)),
		Name: address + " of host " + host, Filters: api.Params{"hostid": host},
		Matches: func(device *cloudstack.GpuDevice) bool { return sameAddress(device.Busaddress, address) },
	})
	if err != nil {
		return err
	}
	// A new device is in service at once, so Ctrl-C must not skip this.
	return api.Finish(ctx, func(ctx context.Context) error {
		return setManaged(ctx, d, m.Client, tf.Get[bool](d, "managed"))
	})
}

func readDevice(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	device, err := devices.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	if err := verifyDevice(device); err != nil {
		return err
	}
	if device.State == "Error" && isManaged(device) {
		tf.Warn(ctx, "GPU device "+deviceName(device)+" is in the Error state", "No instance can use it. Most often "+
			"the host does not report it: check bus_address and the hardware, or set managed = false.")
	}
	return tf.Set(d, flattenDevice(device))
}

func updateDevice(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChangeExcept("managed") {
		return setManaged(ctx, d, m.Client, tf.Get[bool](d, "managed"))
	}
	p := api.SDK.GPU.NewUpdateGpuDeviceParams(d.Id())
	// The server checks the profile against the card only when it gets both.
	p.SetGpucardid(tf.Get[string](d, "gpu_card_id"))
	p.SetVgpuprofileid(tf.Get[string](d, "vgpu_profile_id"))
	update := api.Build(api.SDK.GPU.UpdateGpuDevice, p).With(expandDevice(d)).Repeatable()
	return outOfService(ctx, d, m.Client, func(ctx context.Context) error {
		if err := m.Client.Exec(ctx, update); err != nil {
			return err
		}
		return setManaged(ctx, d, m.Client, tf.Get[bool](d, "managed"))
	})
}

func deleteDevice(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.GPU.NewDeleteGpuDeviceParams([]string{d.Id()})
	return outOfService(ctx, d, m.Client, func(ctx context.Context) error {
		return m.Client.Exec(ctx, api.Build(api.SDK.GPU.DeleteGpuDevice, p).Repeatable())
	})
}

// outOfService unmanages the device and then changes or deletes it. Otherwise the host's totals would count the last
// device of a profile for good. If the change fails, the device goes back into service.
func outOfService(
	ctx context.Context, d *schema.ResourceData, c *api.Client, change func(context.Context) error,
) error {
	refused := false
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		if err := setManaged(ctx, d, c, false); err != nil {
			refused = !api.OutcomeUnknown(err)
			return err
		}
		return change(ctx)
	}, func(ctx context.Context) error {
		if refused || !tf.Get[bool](tf.Old(d), "managed") {
			return nil
		}
		return setManaged(ctx, d, c, true)
	})
}

// setManaged also makes the server recount the host's totals, which creating or updating a device does not.
func setManaged(ctx context.Context, d *schema.ResourceData, c *api.Client, managed bool) error {
	unlock, err := c.Lock(ctx, "GPU totals of "+tf.Get[string](d, "host_id"))
	if err != nil {
		return err
	}
	defer unlock()
	request := api.Build(api.SDK.GPU.UnmanageGpuDevice, api.SDK.GPU.NewUnmanageGpuDeviceParams([]string{d.Id()}))
	if managed {
		request = api.Build(api.SDK.GPU.ManageGpuDevice, api.SDK.GPU.NewManageGpuDeviceParams([]string{d.Id()}))
	}
	err = c.Exec(ctx, request.Repeatable())
	if api.Refused(err, 0, "in use by VM") {
		// The server names the instance by a row number that users never see.
		if device, getErr := devices.Get(ctx, c, d.Id()); getErr == nil && device.Virtualmachineid != "" {
			return fmt.Errorf("GPU device %s cannot be changed or deleted while instance %s (%s) holds it. "+
				"Destroy the instance, or stop it in a domain that has gpu.detach.on.stop set",
				deviceName(device), device.Virtualmachineid, device.Virtualmachinename)
		}
	}
	return err
}

// importDevice also takes HOST/UUID for the address of a mediated device, where the shared importer sees an ID.
func importDevice(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	host, address, onHost := tf.SplitImportID(d.Id())
	if onHost && api.IsUUID(address) {
		// A host that is not found is reported by the shared importer.
		if hostID, err := lookup.ID(ctx, m.Client, kinds.Host, host, nil); err == nil {
			found, err := devices.ListOnce(ctx, m.Client, api.Params{"hostid": hostID})
			if err != nil {
				return err
			}
			for _, device := range found {
				if sameAddress(device.Busaddress, address) {
					d.SetId(device.Id)
				}
			}
		}
	}
	return tf.Import(kinds.GPUDevice)(ctx, d, m)
}

// expandDevice returns the optional arguments that are new or changed.
func expandDevice(d *schema.ResourceData) api.Params {
	params := api.Params{}
	wireNames := map[string]string{"type": "type", "parent_id": "parentgpudeviceid", "numa_node": "numanode"}
	for name, param := range wireNames {
		if value := tf.Get[string](d, name); value != "" && d.HasChange(name) {
			params[param] = value
		}
	}
	return params
}

func flattenDevice(device *cloudstack.GpuDevice) tf.Values {
	return tf.Values{
		"id": device.Id, "host_id": device.Hostid, "host_name": device.Hostname, "bus_address": device.Busaddress,
		"gpu_card_id": device.Gpucardid, "gpu_card_name": device.Gpucardname,
		"vgpu_profile_id": device.Vgpuprofileid, "vgpu_profile_name": device.Vgpuprofilename,
		"type": device.Gpudevicetype, "parent_id": device.Parentgpudeviceid, "numa_node": device.Numanode,
		"managed": isManaged(device), "state": device.State, "virtual_machine_id": device.Virtualmachineid,
	}
}

// verifyDevice refuses the stubs that the server sends to other roles, whose filters it also drops.
func verifyDevice(device *cloudstack.GpuDevice) error {
	if device.Busaddress == "" {
		return errors.New("CloudStack shows the details of GPU devices to root admins only. " + tenantRemedy)
	}
	return nil
}

func isManaged(device *cloudstack.GpuDevice) bool { return device.Managedstate == "Managed" }

func deviceName(device *cloudstack.GpuDevice) string {
	return device.Hostname + "/" + device.Busaddress
}

func sameAddress(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}
