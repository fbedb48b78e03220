// Package interval holds the arguments with which snapshot policies and backup schedules say when they run.
package interval

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Types are the intervals, in the order in which the server numbers them.
var Types = []string{"HOURLY", "DAILY", "WEEKLY", "MONTHLY"}

// Schema returns interval_type, schedule and timezone.
func Schema() tf.Schema {
	return tf.Schema{
		"interval_type": {
			Type: schema.TypeString, Required: true,
			ValidateDiagFunc: tf.NonZero(tf.OneOf(Types...)), DiffSuppressFunc: tf.IgnoreCase,
			Description: "One of `HOURLY`, `DAILY`, `WEEKLY` and `MONTHLY`.",
		},
		"schedule": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
			Description: "The time within the interval. **The minute comes first**: write `MM` for `HOURLY`, " +
				"`MM:HH` for `DAILY`, and `MM:HH:DAY` for `WEEKLY` and `MONTHLY`. So `30:02` is half past two at " +
				"night. The days of a week go from 1 (Sunday) to 7, and those of a month from 1 to 28.",
		},
		"timezone": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(serverZoneProblem)),
			Description: "Time zone of `schedule`, such as `UTC` or `Europe/Berlin`.",
		},
	}
}

// A part is one of the numbers in a schedule.
type part struct {
	name      string
	low, high int
}

var (
	minute = part{"minute", 0, 59}
	hour   = part{"hour", 0, 23}

	forms = map[string]struct {
		parts []part
		hint  string
	}{
		"HOURLY":  {[]part{minute}, `MM, such as "30"`},
		"DAILY":   {[]part{minute, hour}, `MM:HH with the minute first, such as "30:02" for 02:30`},
		"WEEKLY":  {[]part{minute, hour, {"day", 1, 7}}, `MM:HH:DAY, such as "30:02:1" for 02:30 on Sunday`},
		"MONTHLY": {[]part{minute, hour, {"day", 1, 28}}, `MM:HH:DAY, such as "30:02:15" for 02:30 on day 15`},
	}
)

// Check refuses a schedule that would not run when it says. The server takes an hour of 30 for 6 in the morning, and
// ignores numbers that the interval has no use for. Values that are not known yet pass.
func Check(arguments tf.Config) error {
	return check(strings.ToUpper(arguments.String("interval_type")), arguments.String("schedule"))
}

func check(intervalType, schedule string) error {
	form, known := forms[intervalType]
	if !known || schedule == "" {
		return nil
	}
	numbers := strings.Split(schedule, ":")
	if len(numbers) != len(form.parts) {
		return fmt.Errorf("schedule %q does not fit the interval %s. Write %s", schedule, intervalType, form.hint)
	}
	for i, p := range form.parts {
		if number, err := strconv.Atoi(numbers[i]); err != nil || number < p.low || number > p.high {
			return fmt.Errorf("schedule %q has %q as its %s, which must be a number from %d to %d. Write %s",
				schedule, numbers[i], p.name, p.low, p.high, form.hint)
		}
	}
	return nil
}
