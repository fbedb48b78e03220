package quota

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	maxLongText = 65535
	dateForms   = "Write a day, such as `2031-01-01`, or a time, such as `2031-01-01T12:00:00Z`."
)

func tariffSchema() tf.Schema {
	return tf.Schema{
		"name": {
			Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Text(maxLongText)),
			Description: "Name of the tariff. It must be unique.",
		},
		"usage_type": {
			Type: schema.TypeInt, Required: true, ForceNew: true,
			ValidateDiagFunc: tf.NonZero(tf.Check(usageTypeProblem)),
			Description: "Number of the type of usage, such as 1 for running instances, 2 for allocated instances, " +
				"3 for public addresses, 6 for volumes or 9 for snapshots.",
		},
		"value": {
			Type: schema.TypeFloat, Required: true, ValidateDiagFunc: tf.Check(valueProblem),
			Description: "Price of one `usage_unit`, with at most five decimal places. A negative one is a discount.",
		},
		"description": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Check(longTextProblem),
			Description: "Description of the tariff.",
		},
		"activation_rule": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Check(longTextProblem),
			Description: "JavaScript that is run for each usage record. The tariff applies if it gives true, and a " +
				"number that it gives replaces `value`. Newer servers need the setting `js.interpretation.enabled`.",
		},
		"start_date": {
			Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Check(dateProblem),
			DiffSuppressFunc: func(key, _, planned string, d *schema.ResourceData) bool {
				return d.Id() != "" &&
					(!tf.ConfigOf(d).Given(key) || sameDate(planned, tf.Get[string](tf.Old(d), "effective_date")))
			},
			Description: "When the tariff starts to apply. " + dateForms + " A day begins in the server's time zone. " +
				"It must be in the future. If you leave it out, a new tariff starts at once.",
		},
		"end_date": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Check(dateProblem),
			DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
				return sameDate(planned, old)
			},
			Description: "When the tariff stops applying. " + dateForms + " A day is included to its end. " +
				"CloudStack cannot remove an end, so removing this argument replaces the tariff.",
		},
		"position": {
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(1),
			Description: "Place of the tariff in the order in which those of one usage type are applied.",
		},
		"tariff_id":      tf.ComputedText("ID of the tariff's current version."),
		"usage_name":     tf.ComputedText("Name of the type of usage, such as `RUNNING_VM`."),
		"usage_unit":     tf.ComputedText("Unit that the price is for, such as `GB*Month`."),
		"currency":       tf.ComputedText("Symbol of the server's currency."),
		"effective_date": tf.ComputedText("When the tariff starts or started to apply."),
		"removed":        tf.ComputedText("Always empty, because a removed tariff is not shown."),
	}
}

func usageTypeProblem(number int) string {
	if number < 1 || 14 < number && number < 21 || number > math.MaxInt32 {
		return fmt.Sprintf("must be a number that the API command listUsageTypes gives, such as 1, not %d", number)
	}
	return ""
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// valueProblem refuses what the server's column would round or could not hold.
func valueProblem(value float64) string {
	whole, fraction, _ := strings.Cut(decimal(math.Abs(value)), ".")
	if len(whole) > 10 || len(fraction) > 5 {
		return "can have ten digits before the decimal point and five after it, and CloudStack would round " +
			decimal(value) + ". Round it yourself"
	}
	return ""
}

func longTextProblem(text string) string {
	if strings.TrimSpace(text) == "" {
		return "holds only white space, which CloudStack drops. Remove the argument"
	}
	return tf.TextProblem(text, maxLongText)
}
