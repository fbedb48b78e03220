package interval

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheck(t *testing.T) {
	for _, valid := range [][2]string{
		{"HOURLY", "0"}, {"HOURLY", "59"}, {"DAILY", "30:02"}, {"WEEKLY", "0:23:7"}, {"MONTHLY", "00:00:28"},
		{"", "99"}, {"DAILY", ""},
	} {
		require.NoError(t, check(valid[0], valid[1]), valid)
	}
	for _, c := range []struct{ intervalType, schedule, want string }{
		{"HOURLY", "60", `"60" as its minute`},
		{"HOURLY", "30:02", "does not fit the interval HOURLY"},
		{"DAILY", "02:30", `"30" as its hour`},
		{"DAILY", "30: 2", `" 2" as its hour`},
		{"WEEKLY", "30:02", "does not fit"},
		{"WEEKLY", "30:02:0", "from 1 to 7"},
		{"MONTHLY", "30:02:29", "from 1 to 28"},
	} {
		assert.ErrorContains(t, check(c.intervalType, c.schedule), c.want)
	}
}

func TestTimeZones(t *testing.T) {
	for _, name := range []string{"UTC", "Europe/Berlin", "IST", "GMT+05:30"} {
		assert.Empty(t, serverZoneProblem(name), name)
	}
	for _, name := range []string{"Local", "Berlin", "UTC ", "GMT+5", "CEST"} {
		assert.Contains(t, serverZoneProblem(name), "must be the name of a time zone", name)
	}
	assert.NotEmpty(t, ZoneProblem("IST"))
	assert.ErrorContains(t, CheckZoneKept("America/Coyhaique", "GMT"), "uses GMT in its place")
}
