package simulator

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/transcript"
)

func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/transcripts/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".jsonl"), func(t *testing.T) {
			steps, err := transcript.Read[transcript.Step](path)
			require.NoError(t, err)
			c := newTestClient(t, Options{})
			client := transcript.InProcess(c.server, c.apiKey, c.secretKey)
			client.Sleep = c.wait
			_, differences, err := client.Replay(steps)
			require.NoError(t, err)
			for _, difference := range differences {
				t.Error(difference)
			}
		})
	}
}
