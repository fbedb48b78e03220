package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

type deviceReply struct {
	ID           string  `json:"id"`
	BusAddress   string  `json:"busaddress,omitempty"`
	Type         string  `json:"gpudevicetype,omitempty"`
	HostID       string  `json:"hostid,omitempty"`
	HostName     string  `json:"hostname,omitempty"`
	CardID       string  `json:"gpucardid,omitempty"`
	CardName     string  `json:"gpucardname"`
	ProfileID    string  `json:"vgpuprofileid,omitempty"`
	ProfileName  string  `json:"vgpuprofilename"`
	InstanceID   string  `json:"virtualmachineid,omitempty"`
	InstanceName string  `json:"virtualmachinename,omitempty"`
	VMState      string  `json:"vmstate,omitempty"`
	State        string  `json:"state,omitempty"`
	ManagedState string  `json:"managedstate,omitempty"`
	ParentID     string  `json:"parentgpudeviceid,omitempty"`
	NUMANode     *string `json:"numanode,omitempty"`
}

func (c *call) deviceReply(d *gpuDevice) deviceReply {
	r := deviceReply{ID: d.ID, CardName: d.card.name, ProfileName: d.profile.name}
	if d.holder != nil {
		r.InstanceID = d.holder.Base().ID
		r.InstanceName, r.VMState = d.holder.gpuHolderStatus()
	}
	if !c.isRoot() {
		return r
	}
	r.BusAddress, r.Type, r.NUMANode, r.State, r.ManagedState = d.busAddress, d.deviceType, &d.numaNode, d.state,
		"Managed"
	r.HostID, r.HostName, r.CardID, r.ProfileID = d.host.ID, d.host.name, d.card.ID, d.profile.ID
	if d.unmanaged {
		r.ManagedState = "Unmanaged"
	}
	if d.parent != nil && !d.parent.Removed {
		r.ParentID = d.parent.ID
	}
	return r
}

func (d *gpuDevice) String() string {
	if d.Removed {
		return d.ID
	}
	return fmt.Sprintf(
		`GpuDevice {"busAddress":%q,"cardId":%d,"hostId":%d,"id":%d,`+
			`"numaNode":%q,"state":%q,"uuid":%q,"vgpuProfileId":%d}`,
		d.busAddress, d.card.Num, d.host.Num, d.Num, d.numaNode, d.state, d.ID, d.profile.Num)
}

// deviceParams are what create and update share.
type deviceParams struct {
	Type     string
	Parent   *gpuDevice `param:"parentgpudeviceid"`
	NUMANode *string
}

// apply checks the parameters and stores them in the device.
func (p deviceParams) apply(d *gpuDevice, card *gpuCard, profile *vgpuProfile) error {
	types := []string{devicePCI, deviceMDEV, deviceVGPUOnly}
	at := slices.IndexFunc(types, func(t string) bool { return strings.EqualFold(t, cmp.Or(p.Type, d.deviceType)) })
	if at < 0 {
		return invalid("Invalid GPU device type: %s", p.Type)
	}
	if err := cmp.Or(card.checkExists(), profile.checkExists()); err != nil {
		return err
	}
	card = cmp.Or(card, d.card)
	switch {
	case profile != nil && profile.card != card:
		return invalid("vGPU profile %s does not belong to GPU card %s", profile.name, card.name)
	case p.Parent == nil:
	case p.Parent.Removed:
		return invalid("Parent GPU device with ID %d not found", p.Parent.Num)
	case p.Parent.host != d.host:
		return invalid("Parent GPU device must be on the same host")
	case p.Parent == d:
		return invalid("GPU device cannot be its own parent")
	}
	d.card, d.profile, d.parent, d.deviceType = card, cmp.Or(profile, d.profile), cmp.Or(p.Parent, d.parent), types[at]
	assign(&d.numaNode, p.NUMANode)
	return nil
}

func createGpuDevice(c *call, p struct {
	Host       *host        `param:"hostid,required"`
	BusAddress string       `param:",required"`
	Card       *gpuCard     `param:"gpucardid,required"`
	Profile    *vgpuProfile `param:"vgpuprofileid,required"`
	deviceParams
}) (reply, error) {
	d := &gpuDevice{host: p.Host, busAddress: strings.TrimSpace(p.BusAddress), deviceType: devicePCI, state: deviceFree}
	switch {
	case p.Host.Removed:
		return reply{}, invalid("Host with ID %d not found", p.Host.Num)
	case d.busAddress == "":
		return reply{}, invalid("Bus address cannot be empty")
	case c.findDevice(p.Host, d.busAddress) != nil:
		return reply{}, invalid("GPU device with bus address %s already exists on host %s", d.busAddress, p.Host.name)
	}
	if err := p.apply(d, p.Card, p.Profile); err != nil {
		return reply{}, err
	}
	d.numaNode = cmp.Or(d.numaNode, "-1")
	return one("gpudevice", c.deviceReply(insert(c, d))), nil
}

func updateGpuDevice(c *call, p struct {
	Device  *gpuDevice   `param:"id,required"`
	Card    *gpuCard     `param:"gpucardid"`
	Profile *vgpuProfile `param:"vgpuprofileid"`
	deviceParams
}) (reply, error) {
	if err := p.Device.checkIdle("update GPU device "+p.Device.ID, "currently allocated to"); err != nil {
		return reply{}, err
	}
	if err := p.apply(p.Device, p.Card, p.Profile); err != nil {
		return reply{}, err
	}
	return one("gpudevice", c.deviceReply(p.Device)), nil
}

// checkIdle refuses a device that an instance holds.
func (d *gpuDevice) checkIdle(action, relation string) error {
	switch {
	case d.Removed:
		return invalid("GPU device with ID %d not found", d.Num)
	case d.holder != nil:
		return invalid("Cannot %s as it is %s VM %d", action, relation, d.holder.Base().Num)
	}
	return nil
}

type deviceListParams struct {
	Devices []*gpuDevice `param:"ids,required"`
}

func deleteGpuDevice(c *call, p deviceListParams) (reply, error) {
	devices := where(c, func(d *gpuDevice) bool { return slices.Contains(p.Devices, d) })
	if len(devices) == 0 {
		return reply{}, invalid("No GPU devices found for the provided IDs")
	}
	for _, d := range devices {
		if err := d.checkIdle("delete GPU device "+d.ID, "currently allocated to"); err != nil {
			return reply{}, err
		}
		erase(c, d)
	}
	return success, nil
}

func manageGpuDevice(c *call, p deviceListParams) (reply, error) {
	return success, c.setUnmanaged(p.Devices, false)
}

func unmanageGpuDevice(c *call, p deviceListParams) (reply, error) {
	return success, c.setUnmanaged(p.Devices, true)
}

func (s *Server) setUnmanaged(devices []*gpuDevice, unmanaged bool) error {
	if len(devices) == 0 {
		return invalid("GPU device IDs cannot be empty")
	}
	for _, d := range devices {
		if err := d.checkIdle("change resource state of GPU device "+d.String(), "in use by"); err != nil {
			return err
		}
	}
	for _, d := range devices {
		d.unmanaged = unmanaged
		s.refreshGPUs(d.host)
	}
	return nil
}

func listGpuDevices(c *call, p struct {
	ID       *gpuDevice   `param:",admin"`
	Host     *host        `param:"hostid,admin"`
	Card     *gpuCard     `param:"gpucardid,admin"`
	Profile  *vgpuProfile `param:"vgpuprofileid,admin"`
	Instance *instance    `param:"virtualmachineid"`
	Keyword  *string
}) (reply, error) {
	if p.Keyword != nil {
		return reply{}, engine.Uncaught(failure(codeInternal, "Index 0 out of bounds for length 0"))
	}
	rows := narrow(c, p.ID, func(d *gpuDevice) bool {
		return is(p.Host, d.host) && is(p.Card, d.card) && is(p.Profile, d.profile) &&
			(p.Instance == nil || d.holder == gpuHolder(p.Instance))
	})
	return page(c, "gpudevice", rows, c.deviceReply), nil
}

func discoverGpuDevices(c *call, p struct {
	Host *host `param:"id,required"`
}) (reply, error) {
	if p.Host.Removed {
		return reply{}, invalid("Host with ID %d not found", p.Host.Num)
	}
	c.discover(p.Host)
	return page(c, "gpudevice", c.devicesOn(p.Host), c.deviceReply), nil
}
