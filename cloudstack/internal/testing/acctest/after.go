package acctest

import (
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

// After runs f in the background once the simulator has had the command count more times.
func (c *Cloud) After(command string, count int, f func()) {
	c.Sim.ResetRequests()
	isOther := func(r simulator.Request) bool { return r.Command != command }
	go func() {
		if api.Poll(c.t.Context(), command, func() (bool, error) {
			return len(slices.DeleteFunc(c.Sim.Requests(), isOther)) >= count, nil
		}) == nil {
			f()
		}
	}()
}
