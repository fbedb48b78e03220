package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/transcript"
)

func TestPrintsExportsAndServes(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	reader, writer := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := run(ctx, []string{"-listen", "127.0.0.1:0", "-version", "4.20"}, writer)
		writer.CloseWithError(err)
		done <- err
	}()

	lines, values := bufio.NewScanner(reader), map[string]string{}
	for _, name := range []string{"API_URL", "API_KEY", "SECRET_KEY"} {
		require.True(t, lines.Scan(), lines.Err())
		require.Regexp(t, `^export CLOUDSTACK_`+name+`=[\w:/.-]+$`, lines.Text())
		_, values[name], _ = strings.Cut(lines.Text(), "=")
	}
	client, err := transcript.Connect(values["API_URL"], values["API_KEY"], values["SECRET_KEY"])
	require.NoError(t, err)
	answer, err := client.Exchange("listCapabilities", nil)
	require.NoError(t, err)
	assert.Subset(t, answer.Result()["capability"], transcript.Object{"cloudstackversion": "4.20.0.0"})

	stop()
	assert.NoError(t, <-done)
}

func TestRefusesBadFlags(t *testing.T) {
	// With a context that has ended, a flag that slips through returns nil at once.
	ctx, stop := context.WithCancel(t.Context())
	stop()
	for args, message := range map[string]string{
		"-listen :0":        "not a loopback address",
		"-listen 127.0.0.1": "missing port",
		"-latency -1s":      "cannot be negative",
		"-page-size 0":      "at least 1",
		"-version latest":   "not a release",
		"-version 4.2":      "not a release",
		"8080":              "unexpected argument",
	} {
		assert.ErrorContains(t, run(ctx, strings.Fields(args), io.Discard), message, args)
	}
}
