// Package schedule manages the schedules that start, stop and reboot instances.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/interval"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	schedules = api.ListerOf[cloudstack.VMSchedule](kinds.InstanceSchedule)
	actions   = []string{"start", "stop", "reboot", "force_stop", "force_reboot"}
)

// InstanceSchedule is the cloudstack_instance_schedule resource.
func InstanceSchedule() *schema.Resource {
	return tf.Resource{
		Description: "Starts, stops or reboots an instance at the times of a cron expression. Leave `power_state` " +
			"out of that `cloudstack_instance`, or else each apply undoes what the schedule did.\n\nWith the " +
			"server's default settings, a stopped instance keeps its GPUs. The setting `gpu.detach.on.stop` frees " +
			"them, and a scheduled start can then fail because others have taken them.",
		Schema: tf.Merge(dateSchema(), tf.Schema{
			"virtual_machine_id": {
				Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the instance.",
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_instance")),
			},
			"action": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.OneOf(actions...)), DiffSuppressFunc: tf.IgnoreCase,
				Description: "One of `start`, `stop`, `reboot`, `force_stop` and `force_reboot`.",
			},
			"schedule": {
				Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(cronProblem)),
				DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
					return old != "" && tidyCron(old) == tidyCron(planned)
				},
				Description: "A cron expression with five fields: minute, hour, day of the month, month and day of " +
					"the week. `0 20 * * MON-FRI` is eight in the evening on working days. If you restrict both " +
					"kinds of day, both must match.",
			},
			"timezone": {
				Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(interval.ZoneProblem)),
				Description: "Time zone of `schedule` and of the dates, such as `UTC` or `Europe/Berlin`.",
			},
			"enabled": {
				Type: schema.TypeBool, Optional: true, Default: true, Description: "Whether the schedule acts.",
			},
			"description": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Description of the schedule. By default, CloudStack describes the first `schedule`.",
			},
			"import_id": tf.ComputedText("IDs of the instance and of the schedule, joined by a slash."),
		}),
		Kind: kinds.InstanceSchedule, Needs: []tf.Need{{Path: "virtual_machine_id", Kind: kinds.Instance}},
		Since:  map[string]api.Release{"": "4.19"},
		Create: createSchedule, Read: readSchedule, Update: updateSchedule, Delete: deleteSchedule,
		Import: importSchedule, Plan: planDates, Identity: "import_id",
		List: tf.Listing{
			Kinds: []api.Kind{kinds.Instance}, Objects: listSchedules,
			Keep: []tf.RowTest{tf.Unless("state", "Destroyed", "Expunging")},
		},
	}.Build()
}

func listSchedules(ctx context.Context, m *tf.Meta, vm tf.Row) (found []tf.Found, err error) {
	all, err := schedules.ListShared(ctx, m.Client, api.Params{"virtualmachineid": vm.Text("id")})
	for _, s := range all {
		found = append(found, tf.Found{ID: importID(s), Name: vm.Text("name") + " " + strings.ToLower(s.Action)})
	}
	return found, err
}

func importID(s *cloudstack.VMSchedule) string { return s.Virtualmachineid + "/" + s.Id }

func ofInstance(d tf.Getter) api.Params {
	return api.Params{"virtualmachineid": tf.Get[string](d, "virtual_machine_id")}
}

func createSchedule(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	action, cron := strings.ToUpper(tf.Get[string](d, "action")), tidyCron(tf.Get[string](d, "schedule"))
	instanceID, zone := tf.Get[string](d, "virtual_machine_id"), tf.Get[string](d, "timezone")
	p := api.SDK.VirtualMachine.NewCreateVMScheduleParams(action, cron, zone, instanceID)
	p.SetEnabled(tf.Get[bool](d, "enabled"))
	tf.SetGiven(p.SetDescription, tf.Get[string](d, "description"))
	s, err := tf.Create(ctx, d, m, api.Creation[cloudstack.VMSchedule]{
		Kind: schedules, Name: action + " of " + instanceID, Filters: ofInstance(d),
		Request: api.Build(api.SDK.VirtualMachine.CreateVMSchedule, p).With(expandDates(d, time.Now())),
		Matches: func(s *cloudstack.VMSchedule) bool { return s.Action == action && s.Schedule == cron },
	})
	if err != nil {
		return err
	}
	return interval.CheckZoneKept(zone, s.Timezone)
}

func readSchedule(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The server lists the schedules of one instance at a time. They share that list.
	all, err := schedules.ListShared(ctx, m.Client, ofInstance(d))
	if err != nil {
		return goneWithInstance(ctx, d, m, err)
	}
	at := slices.IndexFunc(all, func(s *cloudstack.VMSchedule) bool { return s.Id == d.Id() })
	if at < 0 {
		return tf.ErrGone
	}
	return tf.Set(d, tf.Merge(flattenSchedule(d, all[at]), flattenDates(d, all[at], time.Now())))
}

// goneWithInstance tells whether a list failed because its instance has been expunged, for which each release has
// another error.
func goneWithInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta, failure error) error {
	id := tf.Get[string](d, "virtual_machine_id")
	if api.Refused(failure, api.CodeInvalid) || api.Refused(failure, api.CodeInternal) {
		if _, err := api.ListerOf[struct{}](kinds.Instance).Get(ctx, m.Client, id); api.IsNotFound(err, id) {
			return tf.ErrGone
		}
	}
	return failure
}

func updateSchedule(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	zone := tf.Get[string](d, "timezone")
	p := api.SDK.VirtualMachine.NewUpdateVMScheduleParams(d.Id())
	p.SetSchedule(tidyCron(tf.Get[string](d, "schedule")))
	p.SetEnabled(tf.Get[bool](d, "enabled"))
	tf.SetGiven(p.SetDescription, tf.Get[string](d, "description"))
	if d.HasChange("timezone") {
		p.SetTimezone(zone)
	}
	request := api.Build(api.SDK.VirtualMachine.UpdateVMSchedule, p).With(expandDates(d, time.Now()))
	s, err := api.Call[cloudstack.VMSchedule](ctx, m.Client, request.Repeatable(), schedules.Key)
	if err != nil {
		return err
	}
	return interval.CheckZoneKept(zone, s.Timezone)
}

func deleteSchedule(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.VirtualMachine.NewDeleteVMScheduleParams(tf.Get[string](d, "virtual_machine_id"))
	p.SetId(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.VirtualMachine.DeleteVMSchedule, p))
}

// importSchedule takes INSTANCE/ID, or INSTANCE/ACTION if the instance has one schedule with that action.
func importSchedule(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	given := d.Id()
	at := strings.LastIndex(given, "/")
	if at < 0 {
		return fmt.Errorf("cannot import %q. The accepted forms are INSTANCE/ID and INSTANCE/ACTION, with PROJECT/ "+
			"in front for an instance in a project", given)
	}
	d.SetId(given[:at])
	if err := tf.Import(kinds.Instance)(ctx, d, m); err != nil {
		return err
	}
	instanceID, wanted := d.Id(), strings.TrimSpace(given[at+1:])
	all, err := schedules.ListShared(ctx, m.Client, api.Params{"virtualmachineid": instanceID})
	var found, labels []string
	for _, s := range all {
		labels = append(labels, fmt.Sprintf("%s (%s at %q)", s.Id, strings.ToLower(s.Action), s.Schedule))
		if strings.EqualFold(s.Id, wanted) || strings.EqualFold(s.Action, wanted) {
			found = append(found, s.Id)
		}
	}
	switch {
	case err != nil:
		return err
	case len(all) == 0:
		return errors.New("cannot import: the instance has no schedule")
	case len(found) != 1:
		return fmt.Errorf("cannot import %q, which matches %d schedules. Use one of these IDs after the slash: %s",
			given, len(found), tf.Enumerate(labels))
	}
	d.SetId(found[0])
	return tf.Set(d, tf.Values{"virtual_machine_id": instanceID})
}

func flattenSchedule(d *schema.ResourceData, s *cloudstack.VMSchedule) tf.Values {
	cron := s.Schedule
	if written := tf.Get[string](d, "schedule"); tidyCron(written) == tidyCron(cron) {
		cron = written
	}
	return tf.Values{
		"action": tf.Canonical(strings.ToLower(s.Action), tf.Get[string](d, "action")), "schedule": cron,
		"timezone": s.Timezone, "enabled": s.Enabled, "description": s.Description, "import_id": importID(s),
	}
}
