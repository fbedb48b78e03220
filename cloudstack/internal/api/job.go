package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Job is a command that the server has accepted. That of a synchronous command has finished already.
type Job struct {
	// ObjectID is the ID of what a create command is making, if the reply gave it.
	ObjectID string

	client  *Client
	request Request
	id      string // "" for a synchronous command
	result  Reply  // of a synchronous command
	// subjectID is the object that the server names for a job that was found again after a lost reply.
	subjectID string
}

func (j *Job) accept(reply Reply) {
	j.id, j.ObjectID, j.result = field[string](reply, "jobid"), field[string](reply, "id"), reply
}

// unfinishedError ends a wait for a job that may still be running. It does not wrap the error of a failed poll, which
// callers would take for the job's own.
type unfinishedError struct {
	cause    error
	lastPoll error
}

func (e *unfinishedError) Error() string {
	if e.lastPoll == nil {
		return e.cause.Error()
	}
	return fmt.Sprintf("%v. The last question about the job failed: %v", e.cause, e.lastPoll)
}

func (e *unfinishedError) Unwrap() error { return e.cause }

// maxDeniedPolls is how many times in a row the server must deny knowing a job, or deny access to it, to end a wait.
const maxDeniedPolls = 5

// Wait polls until the job ends and returns its result; a failed job is an [Error]. A failed poll says nothing about
// the job, so Wait goes on until ctx ends.
func (j *Job) Wait(ctx context.Context) (Reply, error) {
	if j.id == "" {
		return j.result, j.result.refusal()
	}
	what := fmt.Sprintf("job %s (%s), which goes on in CloudStack", j.id, j.request.command)
	var status Reply
	var lastPoll error
	denied := 0
	err := Poll(ctx, what, func() (bool, error) {
		var err error
		if status, err = j.status(ctx); ctx.Err() == nil {
			lastPoll = err
		}
		if !Refused(err, CodeInvalid) && !Refused(err, CodeForbidden) && !Refused(err, CodeDenied) {
			denied = 0
		} else if denied++; denied == maxDeniedPolls {
			return false, fmt.Errorf("stopped waiting for %s", what)
		}
		return err == nil && field[int](status, "jobstatus") != jobPending, nil
	})
	if err != nil {
		return Reply{}, &unfinishedError{err, lastPoll}
	}
	j.client.memo.forget(ctx, j.request)
	return j.outcome(WithSecrets(ctx, j.client.config.APIKey, j.client.config.SecretKey), status)
}

// WaitOut is [Job.Wait] for a job whose object can be saved only once it has ended. After Ctrl-C or a timeout it goes
// on as [Finish] does, since the object would otherwise be missing from the state.
func (j *Job) WaitOut(ctx context.Context) (Reply, error) {
	ctx, cancel := withGracePeriod(ctx)
	defer cancel()
	return j.Wait(ctx)
}

const (
	jobPending = iota
	jobSucceeded
)

func (j *Job) status(ctx context.Context) (Reply, error) {
	return j.client.send(ctx, Command("queryAsyncJobResult", Params{"jobid": j.id}).asRead(), "jobstatus")
}

func (j *Job) outcome(ctx context.Context, status Reply) (Reply, error) {
	result := Reply{command: j.request.command}
	if json.Unmarshal(status.fields["jobresult"], &result.fields) != nil {
		// A result can be bare text.
		result.fields = map[string]json.RawMessage{"errortext": status.fields["jobresult"]}
	}
	if field[int](status, "jobstatus") == jobSucceeded {
		return result, result.refusal()
	}
	return Reply{}, &Error{
		Command: j.request.command, JobID: j.id, Text: Redact(ctx, field[string](result, "errortext")),
		Code: cmp.Or(field[int](result, "errorcode"), field[int](status, "jobresultcode")),
	}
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
