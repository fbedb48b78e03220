package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/interval"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A schedule is one schedule block. An instance has at most one for each interval.
type schedule struct {
	IntervalType string `json:"intervaltype"`
	Time         string `json:"schedule"`
	Timezone     string `json:"timezone"`
	MaxBackups   int    `json:"maxbackups"`
	Quiesce      bool   `json:"quiescevm"`
}

// A storedSchedule is a schedule on the server. It has no ID before release 4.21.
type storedSchedule struct {
	schedule
	ID         string `json:"id"`
	InstanceID string `json:"virtualmachineid"`
}

var schedules = api.ListerOf[storedSchedule](kinds.BackupSchedule)

func scheduleSchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeSet, Optional: true,
		Description: "When backups are taken. Write at most one block for each interval. More than one block needs " +
			"CloudStack 4.20 or later. Schedules that are not written here are deleted.",
		// The SDK compares blocks by this hash alone.
		Set: func(block any) int {
			b, _ := block.(map[string]any)
			maxBackups, _ := b["max_backups"].(int)
			return schema.HashString(fmt.Sprintln(strings.ToUpper(fmt.Sprint(b["interval_type"])), b["schedule"],
				b["timezone"], maxBackups, b["quiesce"] == true))
		},
		Elem: &schema.Resource{Schema: tf.Merge(interval.Schema(), tf.Schema{
			"max_backups": {
				Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(0),
				Description: "Number of this schedule's backups to keep. If you leave it out, all are kept. It " +
					"needs CloudStack 4.21 or later, and Veeam does not allow it.",
			},
			"quiesce": {
				Type: schema.TypeBool, Optional: true,
				Description: "Whether the guest pauses its writes while a backup starts. It needs CloudStack 4.21 " +
					"or later, and the `nas` or `kboss` backup provider.",
			},
		})},
	}
}

func planSchedules(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	var problems []error
	blocks, seen := tf.ConfigOf(d).Items("schedule"), map[string]bool{}
	needed, reason := api.Release("4.18"), ""
	if len(blocks) > 1 {
		needed, reason = "4.20", "a second schedule block"
	}
	for _, block := range blocks {
		intervalType := strings.ToUpper(block.String("interval_type"))
		if seen[intervalType] && intervalType != "" {
			problems = append(problems, fmt.Errorf("two schedule blocks have the interval_type %s, and CloudStack "+
				"keeps one schedule for each interval. Remove one of them", intervalType))
		}
		seen[intervalType] = true
		if d.Id() == "" || tf.Changing(d, "schedule") {
			problems = append(problems, interval.Check(block))
		}
		if block.Given("max_backups") || block.Given("quiesce") {
			needed, reason = "4.21", "max_backups or quiesce in a schedule block"
		}
	}
	if reason != "" && m.Client.Configured() {
		problems = append(problems, tf.RequireRelease(ctx, m, needed, reason, "remove it"))
	}
	return tf.UnlessDrifted(ctx, d, errors.Join(problems...), "schedule")
}

// listSchedules returns the schedules of one instance.
func listSchedules(ctx context.Context, c *api.Client, vm *instance) (found []*storedSchedule, err error) {
	several, err := c.AtLeast(ctx, "4.20")
	if err != nil {
		return nil, err
	}
	filters := tf.InProject(vm.Projectid).With(api.Params{"virtualmachineid": vm.Id})
	if several {
		found, err = schedules.List(ctx, c, filters)
	} else {
		var only *storedSchedule
		only, err = api.Query[storedSchedule](ctx, c, api.Command(schedules.Command, filters), schedules.Key)
		if err == nil {
			found = append(found, only)
		}
	}
	if api.Refused(err, api.CodeInternal, "No backup schedule exists") {
		return nil, nil
	}
	return found, err
}

// sharedSchedules is [listSchedules] for a Read. From release 4.22, one list serves all instances of a project.
func sharedSchedules(ctx context.Context, c *api.Client, vm *instance) ([]*storedSchedule, error) {
	if listsAll, err := c.AtLeast(ctx, "4.22"); err != nil || !listsAll || c.HasWritten() {
		return listSchedules(ctx, c, vm)
	}
	all, err := schedules.ListShared(ctx, c, tf.InProject(vm.Projectid))
	return slices.DeleteFunc(all, func(s *storedSchedule) bool { return s.InstanceID != vm.Id }), err
}

// writeSchedules makes the instance's schedules the wanted ones.
func writeSchedules(ctx context.Context, c *api.Client, vm *instance, wanted []schedule) error {
	current, err := listSchedules(ctx, c, vm)
	if err != nil {
		return err
	}
	isSurplus := func(s *storedSchedule) bool {
		return !slices.ContainsFunc(wanted, func(w schedule) bool { return w.IntervalType == s.IntervalType })
	}
	// Without IDs, the server chooses which schedule it deletes, so all of them have to go.
	deleteAll := slices.ContainsFunc(current, func(s *storedSchedule) bool { return isSurplus(s) && s.ID == "" })
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		var kept []schedule
		for _, s := range current {
			if !deleteAll && !isSurplus(s) {
				kept = append(kept, s.schedule)
			} else if err := c.Exec(ctx, s.deleteRequest()); err != nil {
				return err
			}
		}
		for _, s := range wanted {
			if !slices.Contains(kept, s) {
				if err := s.write(ctx, c, vm.Id); err != nil {
					return err
				}
			}
		}
		return nil
	}, nil)
}

func (s storedSchedule) deleteRequest() api.Request {
	p := api.SDK.Backup.NewDeleteBackupScheduleParams()
	if s.ID != "" {
		p.SetId(s.ID)
	} else {
		p.SetVirtualmachineid(s.InstanceID)
	}
	return api.Build(api.SDK.Backup.DeleteBackupSchedule, p)
}

// write creates the schedule, or overwrites the one that the instance has for the interval.
func (s schedule) write(ctx context.Context, c *api.Client, instanceID string) error {
	p := api.SDK.Backup.NewCreateBackupScheduleParams(s.IntervalType, s.Time, s.Timezone, instanceID)
	tf.SetGiven(p.SetMaxbackups, s.MaxBackups)
	tf.SetGiven(p.SetQuiescevm, s.Quiesce)
	request := api.Build(api.SDK.Backup.CreateBackupSchedule, p).Repeatable()
	written, err := api.Call[storedSchedule](ctx, c, request, schedules.Key)
	if err != nil {
		return fmt.Errorf("writing the %s schedule: %w", s.IntervalType, err)
	}
	// Release 4.20 answers an update with any one of the instance's schedules.
	if written.IntervalType != s.IntervalType {
		return nil
	}
	return interval.CheckZoneKept(s.Timezone, written.Timezone)
}

func expandSchedules(resource tf.Config) (wanted []schedule) {
	for _, block := range resource.Items("schedule") {
		wanted = append(wanted, schedule{
			IntervalType: strings.ToUpper(block.String("interval_type")), Time: block.String("schedule"),
			Timezone: block.String("timezone"), MaxBackups: block.Int("max_backups"), Quiesce: block.Bool("quiesce"),
		})
	}
	return wanted
}

// flattenSchedules keeps the letter case in which an interval is written.
func flattenSchedules(d *schema.ResourceData, current []*storedSchedule) []any {
	var written []string
	for _, block := range append(tf.PlanOf(d).Items("schedule"), tf.StateOf(d).Items("schedule")...) {
		written = append(written, block.String("interval_type"))
	}
	blocks := make([]any, len(current))
	for i, s := range current {
		blocks[i] = tf.Values{
			"interval_type": tf.Canonical(s.IntervalType, written...), "schedule": s.Time, "timezone": s.Timezone,
			"max_backups": s.MaxBackups, "quiesce": s.Quiesce,
		}
	}
	return blocks
}
