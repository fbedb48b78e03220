package quota

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSameDate(t *testing.T) {
	assert.True(t, sameDate("2031-01-01", "2031-01-01T23:59:59-0800"), "a day is read in the server's time zone")
	assert.True(t, sameDate("2031-01-01T12:00:00+02:00", "2031-01-01T10:00:00+0000"))
	assert.False(t, sameDate("2031-01-02", "2031-01-01T23:59:59-0800"))
	assert.False(t, sameDate("2031-01-01T00:00:00Z", "2031-01-01"))
	assert.False(t, sameDate("", ""))
}

func TestCheckDates(t *testing.T) {
	now := time.Date(2031, 6, 1, 12, 0, 0, 0, time.UTC)
	assert.NoError(t, checkDates("", "2031-06-01", true, now), "today lasts to its end")
	assert.NoError(t, checkDates("2030-01-01T00:00:00+0000", "2032-01-01", false, now))
	require.ErrorContains(t, checkDates("2031-06-01", "", true, now), "in the past")
	require.ErrorContains(t, checkDates("", "2031-05-31", true, now), "has passed")
	require.ErrorContains(t, checkDates("2032-01-02", "2032-01-01", true, now), "before the tariff's start")
}

func TestValuesThatTheServerWouldRound(t *testing.T) {
	assert.Empty(t, valueProblem(-0.00001))
	assert.NotEmpty(t, valueProblem(0.000001))
	assert.NotEmpty(t, valueProblem(1e10))
}
