package simulator

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/cronexpr"
)

var instanceScheduleFamily = family{commands: []command{
	syncCommand("createVMSchedule", anyone, createVMSchedule).addedIn("4.19"),
	syncCommand("listVMSchedule", anyone, listVMSchedule).addedIn("4.19"),
	syncCommand("updateVMSchedule", anyone, updateVMSchedule).addedIn("4.19"),
	syncCommand("deleteVMSchedule", anyone, deleteVMSchedule).addedIn("4.19"),
}}

// An instanceSchedule is only stored: the simulator does not act on it.
type instanceSchedule struct {
	record
	instance                  *instance
	action, cron, description string
	location                  *time.Location
	// end is zero if there is none.
	start, end time.Time
	enabled    bool
}

type instanceScheduleReply struct {
	ID          string `json:"id"`
	InstanceID  string `json:"virtualmachineid"`
	Description string `json:"description"`
	Schedule    string `json:"schedule"`
	Timezone    string `json:"timezone"`
	Action      string `json:"action"`
	Enabled     bool   `json:"enabled"`
	StartDate   string `json:"startdate"`
	EndDate     string `json:"enddate,omitempty"`
	Created     string `json:"created"`
}

func (s *instanceSchedule) reply() instanceScheduleReply {
	r := instanceScheduleReply{
		ID: s.ID, InstanceID: s.instance.ID, Description: s.description, Schedule: s.cron,
		Timezone: s.location.String(), Action: s.action, Enabled: s.enabled, StartDate: date(s.start.UTC()),
		Created: date(s.Created),
	}
	if !s.end.IsZero() {
		r.EndDate = date(s.end.UTC())
	}
	return r
}

// scheduleChange holds the optional parameters of both a create and an update.
type scheduleChange struct {
	Schedule, Timezone, Description *string
	StartDate, EndDate              string
	Enabled                         *bool
}

// applyTo returns the schedule with the changes. Dates are read in its time zone.
func (p scheduleChange) applyTo(c *call, s instanceSchedule) (instanceSchedule, error) {
	assign(&s.cron, p.Schedule)
	assign(&s.description, p.Description)
	assign(&s.enabled, p.Enabled)
	if p.Timezone != nil {
		s.location = serverZone(*p.Timezone)
	}
	if fields := len(strings.Fields(s.cron)); fields != 5 {
		return s, failure(codeInvalid, `Cron expression must consist of 6 fields (found %d in "0 %s")`,
			fields+1, s.cron)
	}
	if _, err := cronexpr.Parse(s.cron); err != nil {
		return s, failure(codeInvalid, `%v in cron expression "0 %s"`, err, s.cron)
	}
	for _, d := range []struct {
		name, text string
		into       *time.Time
	}{{"start", p.StartDate, &s.start}, {"end", p.EndDate, &s.end}} {
		if d.text == "" {
			continue
		}
		sent, err := time.ParseInLocation(time.DateTime, d.text, s.location)
		if err != nil {
			return s, failure(codeInvalid, "Unable to parse date %s for command, please pass dates in the format "+
				"mentioned in the api documentation", d.text)
		}
		if *d.into = sent; sent.Before(c.Now()) {
			return s, invalid("Invalid value for %[1]s date. %[1]s date [%[2]s[%[4]s]] can't be before current time "+
				"[%[3]s[%[4]s]].", d.name, sent.Format(time.RFC3339), c.Now().In(s.location).Format(time.RFC3339Nano),
				s.location)
		}
	}
	return s, nil
}

func (c *call) checkScheduled(vm *instance) error {
	return c.checkOwned(vm, "Unable to find resource by id %d")
}

func createVMSchedule(c *call, p struct {
	scheduleChange
	VM     *instance `param:"virtualmachineid,required"`
	Action string    `param:",required"`
}) (reply, error) {
	action := strings.ToUpper(p.Action)
	switch err := c.checkScheduled(p.VM); {
	case err != nil:
		return reply{}, err
	case p.Schedule == nil || p.Timezone == nil:
		return reply{}, c.BadParam("missing parameter schedule or timezone")
	case !slices.Contains([]string{"START", "STOP", "REBOOT", "FORCE_STOP", "FORCE_REBOOT"}, action):
		return reply{}, invalid("Invalid value for action: %s", p.Action)
	}
	s, err := p.applyTo(c, instanceSchedule{
		instance: p.VM, action: action, enabled: true, start: c.Now().Add(time.Minute),
	})
	if err != nil {
		return reply{}, err
	}
	s.description = cmp.Or(s.description, action+" - "+s.cron)
	return one("vmschedule", insert(c, &s).reply()), nil
}

func updateVMSchedule(c *call, p struct {
	scheduleChange
	ID *instanceSchedule `param:",required"`
}) (reply, error) {
	if p.ID.Removed {
		return reply{}, internal("Resource schedule doesn't exist")
	}
	changed, err := p.applyTo(c, *p.ID)
	if err := cmp.Or(c.checkScheduled(p.ID.instance), err); err != nil {
		return reply{}, err
	}
	*p.ID = changed
	return one("vmschedule", changed.reply()), nil
}

type scheduleFilter struct {
	VM *instance `param:"virtualmachineid,required"`
	ID *instanceSchedule
}

func (p scheduleFilter) rows(c *call) ([]*instanceSchedule, error) {
	return narrow(c, p.ID, func(s *instanceSchedule) bool { return s.instance == p.VM }), c.checkScheduled(p.VM)
}

func listVMSchedule(c *call, p scheduleFilter) (reply, error) {
	rows, err := p.rows(c)
	if err != nil {
		return reply{}, err
	}
	return page(c, "vmschedule", newestFirst(rows), (*instanceSchedule).reply), nil
}

// deleteVMSchedule deletes all of the instance's schedules unless it is given an ID.
func deleteVMSchedule(c *call, p scheduleFilter) (reply, error) {
	rows, err := p.rows(c)
	if err != nil {
		return reply{}, err
	}
	for _, s := range rows {
		s.Removed = true
	}
	return success, nil
}
