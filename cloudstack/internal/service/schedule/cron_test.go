package schedule

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCronProblem(t *testing.T) {
	for _, valid := range []string{
		"0 20 * * *", "*/15 7-19 * * mon-fri", " 0\t20  * * 7\r\n", "0 0 L * *", "0 6 ? JAN,JUL 1#2", "0 0 29 2 *",
	} {
		assert.Empty(t, cronProblem(valid), valid)
	}
	for written, want := range map[string]string{
		"0 0 20 * * *": "needs five fields", "@daily": "needs five fields", "60 20 * * *": "minute",
		"0 24 * * *": "hour", "0 20 * * FRIDAYS": "day-of-week", "0 0 30 2 *": "never comes",
	} {
		assert.Contains(t, cronProblem(written), want, written)
	}
}
