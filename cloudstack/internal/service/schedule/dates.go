package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// startDelay is how far ahead a start must be. The server refuses one in the past, and its own default is a minute
// from now.
const startDelay = 2 * time.Minute

func dateSchema() tf.Schema {
	validate := tf.Check(func(text string) string {
		if date, err := time.Parse(time.DateTime, text); err != nil || date.Format(time.DateTime) != text {
			return fmt.Sprintf(`must be a date and a time such as "2030-01-31 08:00:00", not %q`, text)
		}
		return ""
	})
	return tf.Schema{
		"start_date": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: validate,
			Description: "When the schedule begins to act, as in `2030-01-31 08:00:00`. If you leave this out, or " +
				"if the time has passed, it begins at once.",
		},
		"end_date": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: validate,
			Description: "When the schedule ends, as in `2030-12-31 20:00:00`. CloudStack cannot remove an end, so " +
				"removing this replaces the schedule.",
		},
	}
}

// locationOf returns a time zone, or UTC for a name that only the server knows.
func locationOf(name string) *time.Location {
	if location, err := time.LoadLocation(name); err == nil {
		return location
	}
	return time.UTC
}

// dateOf returns the time that an argument gives, or the zero time.
func dateOf(d tf.Getter, key string) time.Time {
	date, _ := time.ParseInLocation(time.DateTime, tf.Get[string](d, key), locationOf(tf.Get[string](d, "timezone")))
	return date
}

func planDates(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	start, end := dateOf(d, "start_date"), dateOf(d, "end_date")
	switch {
	case d.Id() != "" && !tf.Changing(d, "start_date", "end_date", "timezone"):
		return nil
	case d.Id() != "" && tf.Changing(d, "end_date") && !tf.ConfigOf(d).Given("end_date"):
		return d.ForceNew("end_date")
	case end.IsZero() || !tf.ConfigOf(d).Known("timezone"):
		return nil
	case end.Before(start):
		return fmt.Errorf("end_date %s is before start_date %s. Change one of them",
			end.Format(time.DateTime), start.Format(time.DateTime))
	case end.Before(time.Now()):
		return tf.UnlessDrifted(ctx, d, fmt.Errorf("end_date %s has passed, and CloudStack refuses such a schedule. "+
			"Choose a later time, or remove the schedule", end.Format(time.DateTime)), "end_date", "timezone")
	}
	return nil
}

// expandDates returns the dates that have changed. The server reads them in the schedule's time zone.
func expandDates(d *schema.ResourceData, now time.Time) api.Params {
	params, soon := api.Params{}, now.Add(startDelay)
	if d.HasChanges("end_date", "timezone") {
		params["enddate"] = tf.Get[string](d, "end_date")
	}
	switch {
	case !d.HasChanges("start_date", "timezone"):
	case dateOf(d, "start_date").After(soon):
		params["startdate"] = tf.Get[string](d, "start_date")
	case dateOf(tf.Old(d), "start_date").After(soon):
		params["startdate"] = now.Add(time.Minute).In(locationOf(tf.Get[string](d, "timezone"))).Format(time.DateTime)
	}
	return api.WithoutEmpty(params)
}

// flattenDates takes all starts that have come for the same.
func flattenDates(d *schema.ResourceData, s *cloudstack.VMSchedule, now time.Time) tf.Values {
	values, location, soon := tf.Values{"end_date": ""}, locationOf(s.Timezone), now.Add(startDelay)
	if end, err := api.ParseTime(s.Enddate); err == nil {
		values["end_date"] = end.In(location).Format(time.DateTime)
	}
	start, err := api.ParseTime(s.Startdate)
	if err == nil && (start.After(soon) || dateOf(d, "start_date").After(soon)) {
		values["start_date"] = start.In(location).Format(time.DateTime)
	}
	return values
}
