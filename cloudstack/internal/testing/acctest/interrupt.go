package acctest

import (
	"os"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

// Interrupt presses Ctrl-C during an apply, once the simulator has had the command. It reports whether the apply
// failed, which is certain only if that cannot end by itself, as when the request stalls or its job takes an hour.
func (w *Workdir) Interrupt(command string) (failed bool) {
	w.t.Helper()
	w.cloud.Sim.ResetRequests()
	apply := w.Command("apply", "-auto-approve")
	require.NoError(w.t, apply.Start())
	require.Eventually(w.t, func() bool {
		awaited := func(r simulator.Request) bool { return r.Command == command }
		return slices.ContainsFunc(w.cloud.Sim.Requests(), awaited)
	}, 10*time.Minute, 10*time.Millisecond)
	require.NoError(w.t, apply.Process.Signal(os.Interrupt))
	return apply.Wait() != nil
}
