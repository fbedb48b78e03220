package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/google/uuid"
)

// Run sends a command that changes something, and returns its result. If the reply is a job, Run waits for it.
func (c *Client) Run(ctx context.Context, r Request) (Reply, error) {
	job, err := c.Start(ctx, r)
	if err != nil {
		return Reply{}, err
	}
	return job.Wait(ctx)
}

// Exec is [Client.Run] for a command whose result is not needed.
func (c *Client) Exec(ctx context.Context, r Request) error {
	_, err := c.Run(ctx, r)
	return err
}

// Call is [Client.Run] for a command whose result holds an object under key.
func Call[T any](ctx context.Context, c *Client, r Request, key string) (*T, error) {
	job, err := (&write{client: c, request: r, key: key}).start(ctx)
	if err != nil {
		return nil, err
	}
	result, err := job.Wait(ctx)
	if err != nil {
		return nil, err
	}
	return Decode[T](result, key)
}

// Start is the first half of [Client.Run], for a caller that has to keep the job. A synchronous command gives a job
// that has finished.
func (c *Client) Start(ctx context.Context, r Request) (*Job, error) {
	return (&write{client: c, request: r}).start(ctx)
}

// A write is one command that changes something, with what is known about how to find it again if its reply is lost.
type write struct {
	client  *Client
	request Request
	// key is the field that the reply of a synchronous command is expected to hold, if any.
	key string
	// creates is set for a command that makes an object, which can take the server longer than a request may last.
	creates bool
	// findResult, if set, looks in a listing for what the command made. It returns errNothingYet if that is not there.
	findResult func(context.Context) (Reply, error)

	mode mode
	job  *Job
}

// mode says whether a command answers with a job.
type mode int

const (
	modeUnknown mode = iota
	modeSync
	modeAsync
)

var errNothingYet = errors.New("the server shows no sign of it")

// start sends the command. It chooses the job's ID itself, which finds the job again when the reply is lost; a
// synchronous command ignores that parameter. The command is sent again only if a proxy answered 503 and the server
// then shows that it never ran.
func (w *write) start(ctx context.Context) (*Job, error) {
	c := w.client
	w.job = &Job{client: c, request: w.request, id: uuid.NewString()}
	for resent := 0; ; resent++ {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("%s was not sent: %w", w.request.command, context.Cause(ctx))
		}
		reply, err := c.send(ctx, w.request.With(Params{"customjobid": w.job.id}), w.key)
		if err == nil {
			w.job.accept(reply)
			return w.job, nil
		}
		lost, _ := errors.AsType[*TransportError](err)
		if !OutcomeUnknown(err) {
			// The refusal of a second try may mean that the first one ran after all.
			if resent > 0 && Refused(err, 0) && w.look(ctx) == nil {
				return w.job, nil
			}
			return nil, err
		}
		missing := w.recover(ctx, lost)
		if missing == nil {
			c.noteWrite(ctx, w.request)
			return w.job, nil
		}
		neverRan := lost.unavailable && errors.Is(missing, errNothingYet) &&
			(w.mode == modeAsync || w.findResult != nil)
		if !neverRan || resent >= c.retries() {
			lost.leftToCaller = lost.unavailable && errors.Is(missing, errNoTrace)
			return nil, w.explainLost(err, missing)
		}
	}
}

// MayResend reports whether err is a proxy's 503 for a synchronous write, and retries are left after this many. It
// pauses before it says yes. Such a write leaves no job, so the caller must have seen for itself that it never ran.
func (c *Client) MayResend(ctx context.Context, err error, resent int) bool {
	if lost, ok := errors.AsType[*TransportError](err); !ok || !lost.leftToCaller || resent >= c.retries() {
		return false
	}
	select {
	case <-time.After(pollPause(time.Duration(resent+1) * 3 * time.Second)):
		return true
	case <-ctx.Done():
		return false
	}
}

// maxCreateSearch bounds the search for a slow create where the operation has no timeout.
const maxCreateSearch = 15 * time.Minute

var errNoTrace = errors.New("a synchronous command leaves no job to look for")

// recover looks for the job or the result of a command whose reply was lost, and returns nil once it has found one.
func (w *write) recover(ctx context.Context, lost *TransportError) error {
	missing := Finish(ctx, func(ctx context.Context) error {
		if w.mode == modeUnknown {
			w.mode = w.client.modeOf(ctx, w.request.command)
		}
		_, err := backoff.Retry(ctx, func() (struct{}, error) {
			err := w.look(ctx)
			if isFinal(err) {
				err = backoff.Permanent(err)
			}
			return struct{}{}, err
		}, backoff.WithMaxTries(4), backoff.WithBackOff(retryPauses()))
		return err
	})
	if missing == nil || isFinal(missing) || !w.creates || !lost.timedOut {
		return missing
	}
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, maxCreateSearch, fmt.Errorf("timed out after %s", maxCreateSearch))
		defer cancel()
	}
	return Poll(ctx, "a sign of it on the server", func() (bool, error) {
		err := w.look(ctx)
		if isFinal(err) {
			return false, err
		}
		return err == nil, nil
	})
}

// isFinal reports whether looking again for a lost write cannot change the answer.
func isFinal(err error) bool {
	return errors.Is(err, errNoTrace) || errors.Is(err, errSeveral) || Refused(err, CodeForbidden)
}

// look asks once for the command's job and for its result.
func (w *write) look(ctx context.Context) error {
	missing := errNoTrace
	if w.mode != modeSync {
		status, err := w.job.status(ctx)
		if err == nil {
			w.job.subjectID = field[string](status, "jobinstanceid")
			return nil
		}
		if !Refused(err, CodeInvalid) {
			return err
		}
		missing = errNothingYet
	}
	// The object of an asynchronous command is listed before its job exists, and is not ready then.
	if w.mode == modeAsync || w.findResult == nil {
		return missing
	}
	result, err := w.findResult(ctx)
	if err == nil {
		w.job.accept(result)
	}
	return err
}

func (w *write) explainLost(err, missing error) error {
	if errors.Is(missing, errNoTrace) {
		return err
	}
	search := "Looking for its result"
	if w.mode == modeAsync {
		search = "Looking for its job " + w.job.id
	}
	// Only the text of the second error is kept, so that no caller takes it for a refusal of the command.
	return fmt.Errorf("%w. %s: %s", err, search, missing.Error())
}

// modeOf asks the server whether a command is asynchronous. Operators can turn that list off.
func (c *Client) modeOf(ctx context.Context, command string) mode {
	type description struct {
		Name  string `json:"name"`
		Async bool   `json:"isasync"`
	}
	rows, _ := List[description](ctx, c, Command("listApis", Params{"name": command}), "api")
	switch at := slices.IndexFunc(rows, func(row *description) bool { return row.Name == command }); {
	case at < 0:
		return modeUnknown
	case rows[at].Async:
		return modeAsync
	}
	return modeSync
}
