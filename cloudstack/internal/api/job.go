package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
)

// Job is an asynchronous command that the server has accepted.
type Job struct {
	// ObjectID is the ID of what a create command is making. Save it before waiting.
	ObjectID string

	client  *Client
	command string
	id      string
	result  Reply // of a server that answered at once
	redact  func(string) string
}

// RunJob starts an asynchronous command and waits for it.
func (c *Client) RunJob(ctx context.Context, r Request) (Reply, error) {
	job, err := c.Start(ctx, r)
	if err != nil {
		return Reply{}, err
	}
	return job.Wait(ctx)
}

// RunCreateJob runs a job that makes an object, which its result holds under key. It returns the object's ID even
// with an error, if that is known.
func (c *Client) RunCreateJob(ctx context.Context, r Request, key string) (string, error) {
	job, err := c.Start(ctx, r)
	if err != nil {
		return "", err
	}
	reply, err := job.Wait(ctx)
	if err != nil || job.ObjectID != "" {
		return job.ObjectID, err
	}
	made, err := Decode[struct {
		ID string `json:"id"`
	}](reply, key)
	if err != nil {
		return "", err
	}
	return made.ID, nil
}

// Start sends an asynchronous command. Once sent it is not interrupted, so that the new object's ID is not lost. The
// job's ID is chosen here, which finds the job again when the reply is lost. A server on which the command is
// synchronous gives a job that has finished.
func (c *Client) Start(ctx context.Context, r Request) (*Job, error) {
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%s was not sent: %w", r.command, context.Cause(ctx))
	}
	ctx, cancel := c.uninterrupted(ctx)
	defer cancel()
	job := &Job{client: c, command: r.command, id: uuid.NewString(), redact: func(text string) string { return c.redact(text, r.params) }}
	reply, err := c.send(ctx, r.With(Params{"customjobid": job.id}), "")
	if OutcomeUnknown(err) {
		if status, lost := recoverLost(ctx, job.findStatus); lost == nil {
			job.ObjectID = field[string](status, "jobinstanceid")
			return job, nil
		}
	}
	if err != nil {
		return nil, err
	}
	job.id, job.ObjectID, job.result = field[string](reply, "jobid"), field[string](reply, "id"), reply
	return job, nil
}

// Wait polls until the job ends and returns its result; a failed job is an [Error]. It outlasts a server that is away,
// until ctx ends.
func (j *Job) Wait(ctx context.Context) (Reply, error) {
	if j.id == "" {
		return j.result, j.result.refusal()
	}
	var status Reply
	var unreachable error
	err := Poll(ctx, fmt.Sprintf("job %s (%s), which goes on in CloudStack", j.id, j.command), func() (bool, error) {
		var err error
		status, err = j.status(ctx)
		if isTransient(err) || err != nil && ctx.Err() != nil {
			if ctx.Err() == nil {
				unreachable = err
			}
			return false, nil
		}
		unreachable = nil
		return field[int](status, "jobstatus") != jobPending, err
	})
	if err != nil {
		return Reply{}, errors.Join(err, unreachable)
	}
	j.client.memo.forget(j.command)
	return j.outcome(status)
}

// interruptGrace is how long [Job.WaitOut] goes on after its context has ended.
const interruptGrace = time.Minute

// WaitOut is [Job.Wait] for a job whose object can be saved only once it has ended. After Ctrl-C or a timeout it waits
// a little longer, since the object would otherwise be missing from the state.
func (j *Job) WaitOut(ctx context.Context) (Reply, error) {
	result, err := j.Wait(ctx)
	if err == nil || ctx.Err() == nil {
		return result, err
	}
	grace, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), interruptGrace, context.Cause(ctx))
	defer cancel()
	return j.Wait(grace)
}

const (
	jobPending = iota
	jobSucceeded
)

func (j *Job) status(ctx context.Context) (Reply, error) {
	return j.client.send(ctx, Command("queryAsyncJobResult", Params{"jobid": j.id}), "jobstatus")
}

// findStatus looks for a job that may not exist.
func (j *Job) findStatus(ctx context.Context) (Reply, error) {
	status, err := j.status(ctx)
	if Refused(err, CodeInvalid) {
		return Reply{}, errNothingYet
	}
	return status, err
}

func (j *Job) outcome(status Reply) (Reply, error) {
	result := Reply{command: j.command}
	if json.Unmarshal(status.fields["jobresult"], &result.fields) != nil {
		result.fields = map[string]json.RawMessage{"errortext": status.fields["jobresult"]} // A result can be bare text.
	}
	if field[int](status, "jobstatus") == jobSucceeded {
		return result, result.refusal()
	}
	code := field[int](result, "errorcode")
	if code == 0 {
		code = field[int](status, "jobresultcode")
	}
	return Reply{}, &Error{Command: j.command, Code: code, Text: j.redact(field[string](result, "errortext")), JobID: j.id}
}

// Poll calls done until it returns true or an error, or ctx ends. what completes "waiting for".
func Poll(ctx context.Context, what string, done func() (bool, error)) error {
	for started := time.Now(); ; {
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-time.After(pollPause(time.Since(started))):
		case <-ctx.Done():
			return fmt.Errorf("stopped waiting for %s: %w", what, context.Cause(ctx))
		}
	}
}

// pollPause notices the end of a wait within 250 ms or a tenth of its length, and within 5 s at worst, with some
// room left for the request itself.
func pollPause(waited time.Duration) time.Duration {
	quick := min(max(waited, 25*time.Millisecond), 200*time.Millisecond)
	return min(max(quick, waited/12), 4*time.Second)
}
