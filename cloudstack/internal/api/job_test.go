package api

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

var (
	createProject = Command("createProject", Params{"name": "p"})
	projects      = ListerOf[struct{ ID string }](Kind{Noun: "project", Command: "listProjects", Key: "project"})
)

func TestPollingNoticesTheEndInTime(t *testing.T) {
	polls := 0
	for waited := time.Duration(0); waited < time.Hour; polls++ {
		pause := pollPause(waited)
		assert.Less(t, pause, min(max(250*time.Millisecond, waited/10), 5*time.Second))
		waited += pause
	}
	assert.Less(t, polls, 1000)
}

func TestJobIsFoundAgainAfterALostReply(t *testing.T) {
	client, sim := simulated(t, simulator.Options{})
	sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "createProject"})
	reply, err := client.Run(t.Context(), createProject)
	require.NoError(t, err)
	made, err := Decode[struct{ ID string }](reply, "project")
	require.NoError(t, err)
	all, err := projects.List(t.Context(), client, nil)
	require.NoError(t, err)
	assert.Equal(t, []*struct{ ID string }{made}, all)
}

func TestWaitOutlastsMoreFailuresThanRetries(t *testing.T) {
	client, sim := simulated(t, simulator.Options{}, func(c *Config) { c.MaxRetries = 0 })
	sim.Inject(simulator.Fault{Kind: simulator.ResetBefore, Command: "queryAsyncJobResult", Times: 4})
	_, err := client.Run(t.Context(), createProject)
	require.NoError(t, err)
	assert.Len(t, sim.Requests(), 6)
}

func TestFailedJobIsAnErrorWithItsID(t *testing.T) {
	client, sim := simulated(t, simulator.Options{})
	sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createProject"})
	job, err := client.Start(t.Context(), createProject)
	require.NoError(t, err)
	_, err = job.Wait(t.Context())
	assert.True(t, Refused(err, CodeInternal))
	assert.ErrorContains(t, err, "createProject failed in job "+job.id)
}

func TestWaitEndsWithItsContext(t *testing.T) {
	client, _ := simulated(t, simulator.Options{JobDuration: time.Hour})
	job, err := client.Start(t.Context(), createProject)
	require.NoError(t, err)
	assert.True(t, IsUUID(job.ObjectID))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = job.Wait(ctx)
	require.ErrorIs(t, err, context.Canceled)
	assert.ErrorContains(t, err, "which goes on in CloudStack")
}
