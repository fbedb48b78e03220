package main

import (
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

const (
	makeKey = `{"note": "a key", "command": "createSSHKeyPair", "params": {"name": "k"}}` + "\n"
	probe   = makeKey + `
{"command": "deleteSSHKeyPair", "params": {"name": "k"}}
{"command": "createDomain", "params": {"name": "d"}, "as": "made", "vary": ["level"]}
{"command": "listDomains", "params": {"id": "${made.domain.id}"}, "until": {"domain.0.name": "d"}}
{"command": "deleteDomain", "params": {"id": "${made.domain.id}"}}
{"command": "listGpuCards", "params": {"id": "unknown"}}`
)

func serve(t *testing.T) {
	sim := simulator.New(simulator.Options{})
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	apiKey, secretKey := sim.AdminKeys()
	t.Setenv("CLOUDSTACK_API_URL", server.URL+"/client/api")
	t.Setenv("CLOUDSTACK_API_KEY", apiKey)
	t.Setenv("CLOUDSTACK_SECRET_KEY", secretKey)
}

func recordProbe(t *testing.T, probe string) (path string, err error) {
	path = filepath.Join(t.TempDir(), "transcript.jsonl")
	require.NoError(t, os.WriteFile(path+".probe", []byte(probe), 0o600))
	return path, run([]string{"record", path + ".probe", path}, io.Discard)
}

func TestRecordingReplaysOnAnotherServer(t *testing.T) {
	serve(t)
	path, err := recordProbe(t, probe)
	require.NoError(t, err)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, want := range []string{
		`"privatekey":"*"`, `"fingerprint":"*"`, `"level":"*"`, `"name":"d"`, `"poll":true`, `"jobstatus":1`,
		`"status":431`, `"params":{"id":"00000000-0000-4000-8000-0000000000`,
	} {
		assert.Contains(t, string(text), want)
	}

	serve(t)
	require.NoError(t, run([]string{"replay", path}, io.Discard))
	_, err = recordProbe(t, makeKey)
	require.ErrorContains(t, err, "cannot be repeated")
	assert.ErrorContains(t, run([]string{"replay", path}, io.Discard), "line 1, createSSHKeyPair (a key): .status is")
}

func TestBadProbesWriteNothing(t *testing.T) {
	refused := func(probe, message string) {
		path, err := recordProbe(t, probe)
		require.ErrorContains(t, err, message)
		assert.NoFileExists(t, path)
	}
	serve(t)
	refused(makeKey, "cannot be repeated")
	refused(`{"command": "listPods", "params": {"zoneid": "${zones.zone.0.id}"}}`, "no earlier result has zones")
	refused(`{"command": "listPods", "parms": {}}`, `step 1: json: unknown field "parms"`)
	refused("", "has no steps")
	t.Setenv("CLOUDSTACK_SECRET_KEY", "wrong")
	refused(probe, "check CLOUDSTACK_API_KEY")
}
