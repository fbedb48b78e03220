package acctest

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/transcript"
)

// RecordedSteps returns the steps of all transcripts of the real server.
func RecordedSteps(t testing.TB) (all []transcript.Step) {
	t.Helper()
	root, err := Root()
	require.NoError(t, err)
	paths, err := filepath.Glob(filepath.Join(root, "cloudstack/internal/simulator/testdata/transcripts/*.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		steps, err := transcript.Read[transcript.Step](path)
		require.NoError(t, err)
		all = append(all, steps...)
	}
	return all
}

// RecordedCommands maps each command that succeeds in a transcript to whether it starts a job.
func RecordedCommands(t testing.TB) map[string]bool {
	t.Helper()
	startsJob := map[string]bool{}
	for _, step := range RecordedSteps(t) {
		if _, failed := step.Result()["errortext"]; step.Status == http.StatusOK && !failed {
			startsJob[step.Command] = step.Job != nil
		}
	}
	return startsJob
}
