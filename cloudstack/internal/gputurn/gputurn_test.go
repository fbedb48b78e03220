package gputurn

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

func TestAnInterruptedGPUStartKeepsItsTurnUntilItsJobEnds(t *testing.T) {
	const pollsUntilDone = 4
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var polls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		answer.Header().Set("Content-Type", "application/json")
		if r.FormValue("command") == "startVirtualMachine" {
			if r.FormValue("id") == "second" {
				assert.GreaterOrEqual(t, int(polls.Load()), pollsUntilDone, "the first start is still pending")
			}
			fmt.Fprint(answer, `{"startvirtualmachineresponse":{"jobid":"job"}}`)
			return
		}
		interrupt()
		status := min(polls.Add(1)/pollsUntilDone, 1)
		fmt.Fprintf(answer, `{"queryasyncjobresultresponse":{"jobstatus":%d,"jobresult":{}}}`, status)
	}))
	defer server.Close()
	c, err := api.New(api.Config{URL: server.URL, APIKey: "key", SecretKey: "secret", RequestTimeout: time.Minute})
	require.NoError(t, err)
	pool := Pool{ZoneID: "zone", Card: "card"}
	start := func(id string) api.Request { return api.Command("startVirtualMachine", api.Params{"id": id}) }

	job, _, err := Run(ctx, c, pool, start("first"))
	require.ErrorIs(t, err, context.Canceled)
	assert.NotNil(t, job, "a rollback has to wait for the job")

	job, _, err = Run(ctx, c, pool, start("waiting"))
	require.ErrorIs(t, err, context.Canceled)
	assert.Nil(t, job)

	_, _, err = Run(t.Context(), c, pool, start("second"))
	require.NoError(t, err)
}
