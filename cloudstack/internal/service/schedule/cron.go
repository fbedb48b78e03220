package schedule

import (
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/cronexpr"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const cronHint = `Write the minute, the hour, the day of the month, the month and the day of the week, as in ` +
	`"0 20 * * MON-FRI"`

// tidyCron returns an expression in upper case, with one space between its fields.
func tidyCron(expression string) string {
	return strings.ToUpper(strings.Join(strings.Fields(expression), " "))
}

func cronProblem(written string) string {
	expression := tidyCron(written)
	if problem := tf.TextProblem(expression, tf.MaxText); problem != "" {
		return problem
	}
	if fields := len(strings.Fields(expression)); fields != 5 {
		return fmt.Sprintf("needs five fields, and %q has %d. %s", written, fields, cronHint)
	}
	parsed, err := cronexpr.Parse(expression)
	switch {
	case err != nil:
		return fmt.Sprintf("is not a cron expression: %v. %s", err, cronHint)
	case parsed.Next(time.Now()).IsZero():
		return fmt.Sprintf("%q names a day that never comes. %s", written, cronHint)
	}
	return ""
}
