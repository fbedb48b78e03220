package simulator

import "cmp"

// backupFamily is the backup framework, turned on.
var backupFamily = family{
	commands: []command{
		syncCommand("listBackupProviderOfferings", rootAdmin, listBackupProviderOfferings),
		jobCommand("importBackupOffering", rootAdmin, importBackupOffering),
		syncCommand("listBackupOfferings", anyone, listBackupOfferings),
		syncCommand("updateBackupOffering", rootAdmin, updateBackupOffering),
		syncCommand("deleteBackupOffering", rootAdmin, deleteBackupOffering),
		jobCommand("assignVirtualMachineToBackupOffering", anyone, assignToBackupOffering),
		jobCommand("removeVirtualMachineFromBackupOffering", anyone, removeFromBackupOffering),
		syncCommand("createBackupSchedule", anyone, createBackupSchedule),
		syncCommand("listBackupSchedule", anyone, listBackupSchedule),
		syncCommand("deleteBackupSchedule", anyone, deleteBackupSchedule),
		asyncCommand("createBackup", anyone, createBackup),
		syncCommand("listBackups", anyone, listBackups),
		jobCommand("deleteBackup", anyone, deleteBackup),
	},
	settings: []setting{{name: backupProviderSetting, value: "dummy"}},
}

type backup struct {
	record
	owner
	name     string
	instance *instance
	offering *backupOffering
	size     int64
}

func (s *Server) backupsOf(vm *instance) []*backup {
	return where(s, func(b *backup) bool { return b.instance == vm })
}

func assignToBackupOffering(c *call, p struct {
	VM       *instance       `param:"virtualmachineid,required"`
	Offering *backupOffering `param:"backupofferingid,required"`
}) (reply, error) {
	switch err := c.checkInstance(p.VM); {
	case err != nil:
		return reply{}, err
	case p.VM.state != instanceRunning && p.VM.state != instanceStopped:
		return reply{}, internal("Instance is not in running or stopped state")
	case p.VM.backupOffering != nil:
		return reply{}, internal("Instance already is assigned to a backup offering, please remove the Instance from " +
			"its previous offering")
	case p.Offering.Removed:
		return reply{}, internal("Provided backup offering does not exist")
	}
	p.VM.backupOffering = p.Offering
	return success, nil
}

// removeFromBackupOffering ignores the forced parameter, as every provider does. Veeam and NetWorker delete the
// instance's backups, and the others keep them.
func removeFromBackupOffering(c *call, p struct {
	VM *instance `param:"virtualmachineid,required"`
}) (reply, error) {
	vm := p.VM
	switch err := c.checkInstance(vm); {
	case err != nil:
		return reply{}, err
	case vm.backupOffering == nil:
		return reply{}, internal("No previously configured backup offering found for the VM")
	}
	if provider := vm.backupOffering.provider; provider == "veeam" || provider == "networker" {
		for _, b := range c.backupsOf(vm) {
			b.Removed = true
		}
	}
	vm.backupOffering = nil
	c.removeBackupSchedules(vm)
	return success, nil
}

func createBackup(c *call, p struct {
	VM   *instance `param:"virtualmachineid,required"`
	Name string    `param:",added=4.21"`
}) (work, error) {
	vm := p.VM
	// The ID in the first reply is not that of the backup.
	return work{ID: vm.ID, Run: func() (reply, error) {
		if vm.backupOffering == nil {
			return reply{}, internal("Cannot create backup as the Instance doesn't have a Backup Offering assigned")
		}
		b := insert(c, &backup{
			owner: vm.owner, name: cmp.Or(p.Name, vm.name+"-"+date(c.Now())), instance: vm, offering: vm.backupOffering,
		})
		for _, v := range c.volumesOf(vm) {
			if v.state == volumeReady {
				b.size += v.size
			}
		}
		return success, nil
	}}, c.checkInstance(vm)
}

type backupReply struct {
	ID              string `json:"id"`
	Name            string `json:"name"`
	InstanceID      string `json:"virtualmachineid"`
	InstanceName    string `json:"virtualmachinename"`
	ExternalID      string `json:"externalid"`
	Type            string `json:"type"`
	IntervalType    string `json:"intervaltype"`
	Status          string `json:"status"`
	Created         string `json:"created"`
	Size            int64  `json:"size"`
	VirtualSize     int64  `json:"virtualsize"`
	OfferingID      string `json:"backupofferingid"`
	OfferingName    string `json:"backupofferingname"`
	OfferingRemoved bool   `json:"vmbackupofferingremoved,omitempty"`
	Account         string `json:"account"`
	AccountID       string `json:"accountid"`
	Domain          string `json:"domain"`
	DomainID        string `json:"domainid"`
	Zone            string `json:"zone"`
	ZoneID          string `json:"zoneid"`
}

// reply names a project's own account, and not the project.
func (b *backup) reply() backupReply {
	vm, a := b.instance, b.account
	return backupReply{
		ID: b.ID, Name: b.name, InstanceID: vm.ID, InstanceName: vm.name, ExternalID: "dummy-external-id",
		Type: "FULL", IntervalType: "MANUAL", Status: "BackedUp", Created: date(b.Created), Size: b.size,
		VirtualSize: b.size, OfferingID: b.offering.ID, OfferingName: b.offering.name,
		OfferingRemoved: vm.backupOffering != b.offering, Account: a.name, AccountID: a.ID, Domain: a.domain.name,
		DomainID: a.domain.ID, Zone: vm.zone.name, ZoneID: vm.zone.ID,
	}
}

func listBackups(c *call, p struct {
	scopeParams
	ID *backup
	VM *instance `param:"virtualmachineid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(b *backup) bool { return visible(b.account) && is(p.VM, b.instance) })
	return page(c, "backup", rows, (*backup).reply), nil
}

func deleteBackup(c *call, p struct {
	Backup *backup `param:"id,required"`
}) (reply, error) {
	if p.Backup.Removed {
		return reply{}, internal("Error while deleting backup of Instance")
	}
	if err := c.checkAccess(p.Backup.account); err != nil {
		return reply{}, err
	}
	p.Backup.Removed = true
	return success, nil
}
