package simulator

type backupSchedule struct {
	record
	recurrence
	instance   *instance
	maxBackups int
	quiesce    *bool
}

type backupScheduleReply struct {
	ID           string `json:"id,omitempty"`
	InstanceID   string `json:"virtualmachineid"`
	InstanceName string `json:"virtualmachinename"`
	IntervalType string `json:"intervaltype"`
	Schedule     string `json:"schedule"`
	Timezone     string `json:"timezone"`
	MaxBackups   int    `json:"maxbackups"`
	Quiesce      *bool  `json:"quiescevm,omitempty"`
	Isolated     bool   `json:"isolated"`
}

func (c *call) backupScheduleReply(s *backupSchedule) backupScheduleReply {
	r := backupScheduleReply{
		InstanceID: s.instance.ID, InstanceName: s.instance.name, IntervalType: intervalTypes[s.interval],
		Schedule: s.schedule, Timezone: s.timezone, MaxBackups: s.maxBackups, Quiesce: s.quiesce,
	}
	if c.AtLeast("4.21") {
		r.ID = s.ID
	}
	return r
}

// createBackupSchedule overwrites the schedule of the same interval. Before 4.20 it overwrites any schedule.
func createBackupSchedule(c *call, p struct {
	recurrenceParams
	VM         *instance `param:"virtualmachineid,required"`
	MaxBackups int       `param:",added=4.21"`
	QuiesceVM  *bool     `param:",added=4.21"`
}) (reply, error) {
	vm, o := p.VM, p.VM.backupOffering
	when, valid := p.recurrence()
	switch err := c.checkInstance(vm); {
	case err != nil:
		return reply{}, err
	case o == nil:
		return reply{}, failure(codeInternal, "Cannot configure Backup Schedule for the Instance as it is not "+
			"assigned any Backup Offering")
	case !o.userDriven:
		return reply{}, failure(codeInternal,
			"The selected backup offering does not allow user-defined backup schedule")
	case p.QuiesceVM != nil && o.provider != "nas" && o.provider != "kboss":
		return reply{}, failure(codeInternal, "Quiesce VM option is supported only by NAS and KBOSS backup providers.")
	case !valid:
		return reply{}, failure(codeInternal, "Invalid schedule: %s for interval type: %s", p.Schedule, p.IntervalType)
	}
	s := first(c, func(old *backupSchedule) bool {
		return old.instance == vm && (old.interval == when.interval || !c.AtLeast("4.20"))
	})
	if s == nil {
		s = insert(c, &backupSchedule{instance: vm})
	}
	s.recurrence, s.maxBackups, s.quiesce = when, p.MaxBackups, p.QuiesceVM
	return one("backupschedule", c.backupScheduleReply(s)), nil
}

// listBackupSchedule takes no notice of listall. Before 4.22 it needs an instance, and having none is an error.
func listBackupSchedule(c *call, p struct {
	scopeParams
	VM *instance `param:"virtualmachineid"`
}) (reply, error) {
	p.ListAll = true
	visible, err := c.scope(p.scopeParams, false)
	if err == nil && p.VM != nil {
		err = c.checkInstance(p.VM)
	}
	if err != nil {
		return reply{}, err
	}
	old := !c.AtLeast("4.22")
	rows := where(c, func(s *backupSchedule) bool {
		return !s.instance.Removed && is(p.VM, s.instance) && (old || visible(s.instance.account))
	})
	switch {
	case old && p.VM == nil:
		return reply{}, c.BadParam("missing parameter virtualmachineid")
	case old && len(rows) == 0:
		return reply{}, failure(codeInternal, "No backup schedule exists for the VM")
	case !c.AtLeast("4.20"):
		return one("backupschedule", c.backupScheduleReply(rows[0])), nil
	}
	return listOf("backupschedule", len(rows), each(newestFirst(rows), c.backupScheduleReply)), nil
}

func deleteBackupSchedule(c *call, p struct {
	Schedule *backupSchedule `param:"id,added=4.21"`
	VM       *instance       `param:"virtualmachineid"`
}) (reply, error) {
	switch {
	case p.Schedule != nil && p.Schedule.Removed:
		return reply{}, invalid("Could not find the requested backup schedule.")
	case p.Schedule != nil:
		p.VM = p.Schedule.instance
	case p.VM == nil:
		return reply{}, invalid("Either instance ID or ID of backup schedule needs to be specified.")
	}
	if err := c.checkInstance(p.VM); err != nil {
		return reply{}, err
	}
	if p.Schedule != nil {
		p.Schedule.Removed = true
	} else {
		c.removeBackupSchedules(p.VM)
	}
	return success, nil
}

// removeBackupSchedules removes all of an instance's schedules. Before 4.21 it removes only the first.
func (s *Server) removeBackupSchedules(vm *instance) {
	for i, schedule := range where(s, func(schedule *backupSchedule) bool { return schedule.instance == vm }) {
		schedule.Removed = i == 0 || s.AtLeast("4.21")
	}
}
