package quota

import (
	"fmt"
	"time"
)

// serverTime is the layout of the times that the server sends. It takes them in the same form.
const serverTime = "2006-01-02T15:04:05-0700"

// parseDate reads a day, as its start in UTC, or a time with its offset.
func parseDate(text string) (at time.Time, isDay, ok bool) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, serverTime} {
		if at, err := time.Parse(layout, text); err == nil {
			return at.Truncate(time.Second), layout == time.DateOnly, true
		}
	}
	return time.Time{}, false, false
}

func dateProblem(text string) string {
	if _, _, ok := parseDate(text); !ok {
		return fmt.Sprintf(`must be a day such as "2031-01-01" or a time such as "2031-01-01T12:00:00Z", not %q`, text)
	}
	return ""
}

// expandDate leaves a day as it is, so that the server reads it in its own time zone.
func expandDate(text string) string {
	if at, isDay, ok := parseDate(text); ok && !isDay {
		return at.Format(serverTime)
	}
	return text
}

// sameDate reports whether a written day or time stands for a stored one, which is in the server's time zone.
func sameDate(written, stored string) bool {
	a, isDay, valid := parseDate(written)
	b, storedIsDay, storedValid := parseDate(stored)
	switch {
	case !valid || !storedValid:
		return false
	case isDay:
		return written == b.Format(time.DateOnly)
	}
	return !storedIsDay && a.Equal(b)
}

// checkDates refuses what the server would refuse. Either date may be "". The start is checked only if it is new.
func checkDates(start, end string, newStart bool, now time.Time) error {
	from, _, hasStart := parseDate(start)
	to, isDay, hasEnd := parseDate(end)
	if isDay {
		to = to.Add(24*time.Hour - time.Second)
	}
	switch {
	case newStart && hasStart && from.Before(now):
		return fmt.Errorf("start_date is %s, but a new tariff cannot start in the past, or at the start of today. "+
			"Write a later date, or remove the argument to start at once", start)
	case hasEnd && to.Before(now):
		return fmt.Errorf("end_date is %s, which has passed, and CloudStack refuses that. Write a later date", end)
	case hasEnd && hasStart && to.Before(from):
		return fmt.Errorf("end_date is %s, which is before the tariff's start, %s. Write a later date", end, start)
	}
	return nil
}
