package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

type object struct{ ID, Name string }

var (
	byName  = Names{Fields: []string{"name"}, Param: "name"}
	domains = ListerOf[object](Kind{
		Noun: "domain", Command: "listDomains", Key: "domain", Params: Params{"listall": "true"},
		Resource: "cloudstack_domain", Names: byName,
	})
	namedProjects = ListerOf[object](Kind{
		Noun: "project", Command: "listProjects", Key: "project", Resource: "cloudstack_project", Names: byName,
	})

	syncCreation  = Creation[object]{Kind: domains, Request: Command("createDomain", Params{"name": "p"}), Name: "p"}
	asyncCreation = Creation[object]{Kind: namedProjects, Request: createProject, Name: "p", Async: true}
	creations     = []Creation[object]{syncCreation, asyncCreation}
)

// proxied returns a client of a simulator behind a proxy. The proxy returns false to pass a request on.
func proxied(t *testing.T, proxy func(*simulator.Server, http.ResponseWriter, *http.Request) bool) *Client {
	t.Helper()
	sim := simulator.New(simulator.Options{})
	key, secret := sim.AdminKeys()
	return serve(t, http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		if assert.NoError(t, in.ParseForm()); !proxy(sim, out, in) {
			sim.ServeHTTP(out, in)
		}
	}), key, secret)
}

func sent(sim *simulator.Server, command string) (times int) {
	for _, request := range sim.Requests() {
		if request.Command == command {
			times++
		}
	}
	return times
}

// requireOnlyObject runs a creation and demands that it gave, and saved, the only object of that name.
func requireOnlyObject(t *testing.T, c *Client, n Creation[object]) {
	t.Helper()
	var saved []string
	n.Save = func(id string) { saved = append(saved, id) }
	made, err := n.Run(t.Context(), c)
	require.NoError(t, err)
	all, err := n.Kind.List(t.Context(), c, Params{"name": n.Name})
	require.NoError(t, err)
	require.Equal(t, []*object{made}, all)
	require.NotEmpty(t, saved)
	assert.Subset(t, []string{made.ID}, saved)
}

func TestExecWaitsForAJob(t *testing.T) {
	client, sim := simulated(t, simulator.Options{})
	sim.Inject(simulator.Fault{Kind: simulator.FailJob})
	assert.ErrorContains(t, client.Exec(t.Context(), createProject), "createProject failed in job")
}

func TestCreateSurvivesALostReplyAndAnUnavailableServer(t *testing.T) {
	for fault, sends := range map[simulator.FaultKind]int{simulator.ResetAfter: 1, simulator.Unavailable: 2} {
		for _, n := range creations {
			t.Run(fmt.Sprint(fault, n.Kind.Noun), func(t *testing.T) {
				t.Parallel()
				client, sim := simulated(t, simulator.Options{})
				sim.Inject(simulator.Fault{Kind: fault, Command: n.Request.command})
				requireOnlyObject(t, client, n)
				assert.Equal(t, sends, sent(sim, n.Request.command))
			})
		}
	}
}

func TestA503AfterTheWriteRanDoesNotRepeatIt(t *testing.T) {
	for _, n := range creations {
		var sends atomic.Int32
		requireOnlyObject(t, proxied(t, func(sim *simulator.Server, out http.ResponseWriter, in *http.Request) bool {
			if in.FormValue("command") != n.Request.command {
				return false
			}
			sends.Add(1)
			sim.ServeHTTP(httptest.NewRecorder(), in)
			out.WriteHeader(http.StatusServiceUnavailable)
			return true
		}), n)
		assert.EqualValues(t, 1, sends.Load())
	}
}

func TestA503RepeatsOnlyAWriteThatWouldHaveLeftAJob(t *testing.T) {
	t.Parallel()
	client, sim := simulated(t, simulator.Options{})
	sim.Inject(simulator.Fault{Kind: simulator.Unavailable, Command: "createProject"})
	require.NoError(t, client.Exec(t.Context(), createProject))

	sim.Inject(simulator.Fault{Kind: simulator.Unavailable, Command: "createDomain"})
	err := client.Exec(t.Context(), syncCreation.Request)
	assert.True(t, OutcomeUnknown(err))
	assert.True(t, client.MayResend(t.Context(), err, 0))
	assert.False(t, client.MayResend(t.Context(), err, client.retries()))
	assert.Equal(t, 1, sent(sim, "createDomain"))
}

func TestSlowCreateIsLookedForUntilItAppears(t *testing.T) {
	for _, n := range creations {
		t.Run(n.Kind.Noun, func(t *testing.T) {
			t.Parallel()
			var held atomic.Pointer[http.Request]
			var looks atomic.Int32
			client := proxied(t, func(sim *simulator.Server, out http.ResponseWriter, in *http.Request) bool {
				if in.FormValue("command") == n.Request.command {
					held.Store(in.Clone(t.Context()))
					out.WriteHeader(http.StatusGatewayTimeout)
					return true
				}
				if held.Load() != nil && looks.Add(1) == 8 {
					sim.ServeHTTP(httptest.NewRecorder(), held.Load())
				}
				return false
			})
			requireOnlyObject(t, client, n)
		})
	}
}

func TestCreateThatNeverAppearsGivesItsJobAndTheImportCommand(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancelCause(t.Context())
	var jobID atomic.Value
	var looks atomic.Int32
	client := proxied(t, func(_ *simulator.Server, _ http.ResponseWriter, in *http.Request) bool {
		if in.FormValue("command") == "createProject" {
			jobID.Store(in.FormValue("customjobid"))
			<-in.Context().Done()
			return true
		}
		if looks.Add(1) == 8 {
			cancel(errors.New("the create timed out"))
		}
		return false
	})
	client.config.RequestTimeout = time.Second
	_, err := asyncCreation.Run(ctx, client)
	require.ErrorContains(t, err, fmt.Sprint("job ", jobID.Load()))
	require.ErrorContains(t, err, "the create timed out")
	assert.ErrorContains(t, err, "terraform import cloudstack_project.NAME ID")
}

func TestAlreadyExistsGivesTheImportCommand(t *testing.T) {
	client, _ := simulated(t, simulator.Options{})
	for _, n := range creations {
		made, err := n.Run(t.Context(), client)
		require.NoError(t, err)
		_, err = n.Run(t.Context(), client)
		assert.True(t, Refused(err, 0, "already exists"))
		require.ErrorContains(t, err, fmt.Sprintf("terraform import %s.NAME %s", n.Kind.Resource, made.ID))
	}
	client, _ = answering(t, CodeInternal,
		`{"errorresponse":{"errorcode":530,"errortext":"Duplicate entry 'p' for key 'name'"}}`)
	_, err := syncCreation.Run(t.Context(), client)
	assert.ErrorContains(t, err, "terraform import cloudstack_domain.NAME ID")
}

func TestAJobThatNamesAnObjectOfAnotherKindIsNotBelieved(t *testing.T) {
	requireOnlyObject(t, proxied(t, func(sim *simulator.Server, out http.ResponseWriter, in *http.Request) bool {
		if in.FormValue("command") == "createProject" {
			sim.Inject(simulator.Fault{Kind: simulator.ResetAfter})
		}
		if in.FormValue("command") != "queryAsyncJobResult" {
			return false
		}
		reply := httptest.NewRecorder()
		sim.ServeHTTP(reply, in)
		fmt.Fprint(out, strings.Replace(reply.Body.String(), `"jobid":`, `"jobinstanceid":"`+noSuchID+`","jobid":`, 1))
		return true
	}), asyncCreation)
}

func TestIDIsSavedWhenTheJobFails(t *testing.T) {
	client, sim := simulated(t, simulator.Options{})
	sim.Inject(simulator.Fault{Kind: simulator.FailJob})
	n, saved := asyncCreation, ""
	n.Save = func(id string) { saved = id }
	_, err := n.Run(t.Context(), client)
	assert.True(t, Refused(err, CodeInternal))
	assert.True(t, IsUUID(saved))
}

func TestFailedPollIsNotAFailedJob(t *testing.T) {
	refusal := func(code int) string {
		return fmt.Sprintf(`{"queryasyncjobresultresponse":{"errorcode":%d,"errortext":"no"}}`, code)
	}
	for status, body := range map[int]string{530: refusal(530), 401: refusal(401), 404: "<html>", 432: refusal(432)} {
		var polls atomic.Int32
		client := proxied(t, func(_ *simulator.Server, out http.ResponseWriter, in *http.Request) bool {
			if in.FormValue("command") != "queryAsyncJobResult" || polls.Add(1) > maxDeniedPolls {
				return false
			}
			out.WriteHeader(status)
			fmt.Fprint(out, body)
			return true
		})
		err := client.Exec(t.Context(), createProject)
		if status != CodeForbidden {
			require.NoError(t, err)
			continue
		}
		require.ErrorContains(t, err, "which goes on in CloudStack. The last question about the job failed")
		assert.False(t, Refused(err, 0))
	}
}

func TestStepsOutlastTheirContextByTheGracePeriodOnly(t *testing.T) {
	hang := func(ctx context.Context) error {
		<-ctx.Done()
		return context.Cause(ctx)
	}
	for timeout, total := range map[time.Duration]time.Duration{
		5 * time.Second: 25 * time.Second, time.Minute: 3 * time.Minute, time.Hour: 64 * time.Minute,
	} {
		synctest.Test(t, func(t *testing.T) {
			started := time.Now()
			ctx, cancel := context.WithTimeoutCause(WithGrace(t.Context(), timeout), timeout, errors.New("too late"))
			defer cancel()
			err := FinishOrUndo(ctx, hang, hang)
			require.EqualError(t, err, "too late\n\nUndoing the earlier steps failed too: too late")
			assert.Equal(t, total, time.Since(started))

			require.EqualError(t, FinishOrUndo(ctx, hang, hang), "the change was not begun: too late")
			require.NoError(t, Finish(ctx, context.Cause))
		})
	}
}

func TestStepsThatEndAfterAnInterruptAreNotUndone(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	assert.NoError(t, FinishOrUndo(ctx, func(ctx context.Context) error {
		interrupt()
		return ctx.Err()
	}, func(context.Context) error { return errors.New("undone") }))
}
