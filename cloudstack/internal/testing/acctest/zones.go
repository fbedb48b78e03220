package acctest

import "os"

// MayAddZones skips a test that adds a zone to a real cloud, unless CLOUDSTACK_TEST_ZONES allows that. While the zone
// exists, it would disturb the tests that run beside this one and expect a single zone.
func (c *Cloud) MayAddZones() *Cloud {
	c.t.Helper()
	if c.Sim == nil && os.Getenv("CLOUDSTACK_TEST_ZONES") == "" {
		c.t.Skip("adds a zone: set CLOUDSTACK_TEST_ZONES=1, and run no other test at the same time")
	}
	return c
}
