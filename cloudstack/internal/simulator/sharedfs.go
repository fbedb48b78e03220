package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

var sharedFSFamily = family{
	commands: []command{
		asyncCommand("createSharedFileSystem", anyone, createSharedFS).addedIn("4.20"),
		syncCommand("listSharedFileSystems", anyone, listSharedFS).addedIn("4.20"),
		syncCommand("updateSharedFileSystem", anyone, updateSharedFS).addedIn("4.20"),
		jobCommand("startSharedFileSystem", anyone, startSharedFS).addedIn("4.20"),
		jobCommand("stopSharedFileSystem", anyone, stopSharedFS).addedIn("4.20"),
		jobCommand("changeSharedFileSystemDiskOffering", anyone, changeSharedFSDiskOffering).addedIn("4.20"),
		jobCommand("changeSharedFileSystemServiceOffering", anyone, changeSharedFSServiceOffering).addedIn("4.20"),
		jobCommand("destroySharedFileSystem", anyone, destroySharedFS).addedIn("4.20"),
		syncCommand("recoverSharedFileSystem", anyone, recoverSharedFS).addedIn("4.20"),
		jobCommand("expungeSharedFileSystem", anyone, expungeSharedFS).addedIn("4.20"),
	},
	// There is no cleanUp: the server expunges a deleted account's file servers as instances, and keeps these rows.
	settings: []setting{
		{name: "sharedfsvm.min.cpu.count", value: "2"},
		{name: "sharedfsvm.min.ram.size", value: "1024"},
		{name: "sharedfs.cleanup.delay", value: "86400"},
	},
}

// States of a shared file system.
const (
	sharedFSAllocated = "Allocated"
	sharedFSReady     = "Ready"
	sharedFSStopped   = "Stopped"
	sharedFSDestroyed = "Destroyed"
	sharedFSError     = "Error"
)

// fileServerType is the vmType of a file server.
const fileServerType = "sharedfsvm"

type sharedFS struct {
	record
	owner
	name, format, state string
	description         *string
	zone                *zone
	offering            *serviceOffering
	// server and volume are nil until the creation has succeeded.
	server *instance
	volume *volume
	// destroyedAt is the time of the last destroy.
	destroyedAt time.Time
}

type sharedFSParam struct {
	FS *sharedFS `param:"id,required"`
}

// checkSharedFS refuses one that is gone, is not the caller's, or is in none of the states. action ends the sentence
// "Shared FileSystem can be".
func (c *call) checkSharedFS(f *sharedFS, action string, states ...string) error {
	if f.Removed {
		return internal(`Cannot invoke "org.apache.cloudstack.storage.sharedfs.SharedFSVO.getState()" because ` +
			`"sharedFS" is null`)
	}
	if len(states) > 0 && !slices.Contains(states, f.state) {
		return cmp.Or(c.checkAccess(f.account),
			invalid("Shared FileSystem can be %s only if it is in the [%s] state", action, strings.Join(states, ", ")))
	}
	return c.checkAccess(f.account)
}

func (s *Server) checkFileServerOffering(o *serviceOffering, z *zone) error {
	switch {
	case o.cpuNumber == nil || o.memory == nil:
		return internal(`Cannot invoke "java.lang.Integer.intValue()" because the return value of ` +
			`"com.cloud.offering.ServiceOffering.getCpu()" is null`)
	case int64(*o.cpuNumber) < s.settingInt("sharedfsvm.min.cpu.count", z):
		return invalid("Service offering's number of cpu should be greater than or equal to sharedfsvm.min.cpu.count")
	case int64(*o.memory) < s.settingInt("sharedfsvm.min.ram.size", z):
		return invalid("Service offering's ram size should be greater than or equal to sharedfsvm.min.ram.size")
	case !o.offerHA:
		return invalid("Service offering's should be HA enabled")
	}
	return nil
}

func checkSharedFSSize(o *diskOffering, size *int64) error {
	if !o.customized && size != nil {
		return invalid("Size provided with a non-custom disk offering")
	}
	return nil
}

type createSharedFSParams struct {
	ownerParams
	Name, Filesystem string           `param:",required"`
	Zone             *zone            `param:"zoneid,required"`
	DiskOffering     *diskOffering    `param:"diskofferingid,required"`
	Offering         *serviceOffering `param:"serviceofferingid,required"`
	Network          *network         `param:"networkid,required"`
	Description      *string
	Size             *int64
}

func createSharedFS(c *call, p createSharedFSParams) (work, error) {
	o, err := c.resolveOwner(p.ownerParams)
	err = cmp.Or(err, checkSharedFSSize(p.DiskOffering, p.Size), c.checkFileServerOffering(p.Offering, p.Zone))
	if err != nil {
		return work{}, err
	}
	format := strings.ToUpper(p.Filesystem)
	switch {
	case p.Network.Removed:
		return work{}, invalid("Unable to find a network with Network ID %d", p.Network.Num)
	case format != "XFS" && format != "EXT4":
		return work{}, invalid("Invalid File system format specified. Supported formats are EXT4 and XFS")
	// The search for the name compares the domainid parameter, so it finds nothing without one.
	case p.Domain != nil && first(c, func(f *sharedFS) bool { return f.owner == o && sameName(f.name, p.Name) }) != nil:
		return work{},
			invalid("There already exists a Shared FileSystem with this name for the given account and domain.")
	}
	f := insert(c, &sharedFS{
		owner: o, name: p.Name, description: p.Description, format: format, state: sharedFSAllocated, zone: p.Zone,
		offering: p.Offering,
	})
	fail := func() { f.state = sharedFSError }
	return work{ID: f.ID, InstanceType: "SharedFS", Abort: fail, Run: func() (reply, error) {
		if err := c.deployFileServer(f, p); err != nil {
			fail()
			return reply{}, err
		}
		f.state = sharedFSReady
		return one("sharedfs", sharedFSReplyOf(f)), nil
	}}, nil
}

func (c *call) deployFileServer(f *sharedFS, p createSharedFSParams) error {
	card := nicSpec{network: p.Network}
	size, err := c.dataVolumeSize(p.DiskOffering, p.Size)
	if err = cmp.Or(err, card.checkNetwork(f.account)); err != nil {
		return err
	}
	name := fmt.Sprintf("%s-%x", truncate("sharedfs-"+notInHostName.ReplaceAllString(f.name, ""), 44),
		c.Now().UnixMilli()+f.Num)
	vm, err := c.createInstance(instanceSpec{
		owner: f.owner, creator: c.user, name: name, displayName: name, zone: f.zone, offering: f.offering,
		template: c.systemTemplate(), nics: []nicSpec{card}, dataOffering: p.DiskOffering, dataSize: size,
		vmType: fileServerType,
	})
	if err != nil {
		return err
	}
	if err := c.startInstance(vm, placementParams{}); err != nil {
		c.expungeVolumes(vm)
		c.expungeInstance(vm)
		return err
	}
	f.server = vm
	for _, v := range c.volumesOf(vm) {
		if v.name = "sharedfs-" + v.name; !v.isRoot() {
			f.volume = v
		}
	}
	return nil
}

func updateSharedFS(c *call, p struct {
	sharedFSParam
	Name, Description *string
}) (reply, error) {
	if err := c.checkSharedFS(p.FS, ""); err != nil {
		return reply{}, err
	}
	assign(&p.FS.name, p.Name)
	p.FS.description = cmp.Or(p.Description, p.FS.description)
	return one("sharedfs", sharedFSReplyOf(p.FS)), nil
}

func startSharedFS(c *call, p sharedFSParam) (reply, error) {
	if err := c.checkSharedFS(p.FS, "started", sharedFSStopped); err != nil {
		return reply{}, err
	}
	if err := c.startInstance(p.FS.server, placementParams{}); err != nil {
		return reply{}, err
	}
	p.FS.state = sharedFSReady
	return one("sharedfs", sharedFSReplyOf(p.FS)), nil
}

func stopSharedFS(c *call, p sharedFSParam) (reply, error) {
	if err := c.checkSharedFS(p.FS, "stopped", sharedFSReady); err != nil {
		return reply{}, err
	}
	c.stopInstance(p.FS.server)
	p.FS.state = sharedFSStopped
	return one("sharedfs", sharedFSReplyOf(p.FS)), nil
}

func changeSharedFSDiskOffering(c *call, p struct {
	sharedFSParam
	Offering *diskOffering `param:"diskofferingid,required"`
	Size     *int64
}) (reply, error) {
	err := cmp.Or(c.checkSharedFS(p.FS, "changed", sharedFSReady, sharedFSStopped),
		checkSharedFSSize(p.Offering, p.Size))
	if err != nil {
		return reply{}, err
	}
	// The search for a pool finds none under a running instance, unless its hypervisor can move storage.
	if p.FS.server.state == instanceRunning {
		return reply{}, failure(codeInternal, "Volume change offering operation failed for volume: %s as no suitable "+
			"pool(s) found for migrating to support new disk offering", p.FS.volume)
	}
	change := changeOfferingParams{Volume: p.FS.volume, Offering: p.Offering, Size: p.Size, AutoMigrate: true}
	if _, err := changeOfferingForVolume(c, change); err != nil {
		return reply{}, err
	}
	return one("sharedfs", sharedFSReplyOf(p.FS)), nil
}

func changeSharedFSServiceOffering(c *call, p struct {
	sharedFSParam
	Offering *serviceOffering `param:"serviceofferingid,required"`
}) (reply, error) {
	f := p.FS
	if err := c.checkSharedFS(f, "changed", sharedFSStopped); err != nil {
		return reply{}, err
	}
	if err := c.checkFileServerOffering(p.Offering, f.zone); err != nil {
		return reply{}, err
	}
	if err := c.scaleInstance(f.server, p.Offering, map[string]string{}); err != nil {
		return reply{}, err
	}
	f.offering = p.Offering
	return one("sharedfs", sharedFSReplyOf(f)), nil
}

func destroySharedFS(c *call, p struct {
	sharedFSParam
	Expunge, Forced bool
}) (reply, error) {
	f := p.FS
	if p.Forced && f.state == sharedFSReady {
		if _, err := stopSharedFS(c, p.sharedFSParam); err != nil {
			return reply{}, err
		}
	}
	if err := c.checkSharedFS(f, "destroyed", sharedFSStopped, sharedFSError); err != nil {
		return reply{}, err
	}
	since := c.Now()
	if f.state, f.destroyedAt = sharedFSDestroyed, since; p.Expunge {
		c.removeSharedFS(f)
	}
	c.After(time.Duration(c.settingInt("sharedfs.cleanup.delay"))*time.Second, func() {
		if !f.Removed && f.state == sharedFSDestroyed && f.destroyedAt.Equal(since) {
			c.removeSharedFS(f)
		}
	})
	return success, nil
}

func recoverSharedFS(c *call, p sharedFSParam) (reply, error) {
	if err := c.checkSharedFS(p.FS, "recovered", sharedFSDestroyed); err != nil {
		return reply{}, err
	}
	p.FS.state = sharedFSStopped
	return success, nil
}

func expungeSharedFS(c *call, p sharedFSParam) (reply, error) {
	if err := c.checkSharedFS(p.FS, "expunged", sharedFSDestroyed, sharedFSError); err != nil {
		return reply{}, err
	}
	c.removeSharedFS(p.FS)
	return success, nil
}

// removeSharedFS expunges the file server. The volume with the files is only destroyed.
func (s *Server) removeSharedFS(f *sharedFS) {
	if f.Removed = true; f.server != nil {
		s.expungeInstance(f.server)
		f.volume.state = volumeDestroyed
	}
}
