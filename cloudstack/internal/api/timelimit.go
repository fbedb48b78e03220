package api

import (
	"context"
	"errors"
	"sync"
	"time"
)

// WithTimeLimit is [context.WithTimeoutCause] with a clock that [PauseTimeLimit] can stop.
func WithTimeLimit(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	l := &timeLimit{Context: ctx, cause: cause, deadline: time.Now().Add(limit)}
	l.timer = time.AfterFunc(limit, func() { cancel(cause) })
	return l, func() {
		l.timer.Stop()
		cancel(nil)
	}
}

// PauseTimeLimit stops the clock of the context's [WithTimeLimit], if it has one, until resume is called. It is for the
// time in which an operation waits for other operations of this provider, which have time limits of their own.
func PauseTimeLimit(ctx context.Context) (resume func()) {
	l, limited := ctx.Value(timeLimitKey{}).(*timeLimit)
	if !limited {
		return func() {}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pauses++; l.pauses == 1 {
		l.timer.Stop()
		l.left = time.Until(l.deadline)
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.pauses--; l.pauses == 0 {
			l.deadline = time.Now().Add(l.left)
			l.timer.Reset(l.left)
		}
	}
}

type timeLimitKey struct{}

type timeLimit struct {
	context.Context
	cause error
	timer *time.Timer

	mu sync.Mutex
	// While pauses is above 0, left is the time that remains. Otherwise deadline says when the time is up.
	pauses   int
	left     time.Duration
	deadline time.Time
}

// Deadline returns when the time is up if no further pause comes.
func (l *timeLimit) Deadline() (time.Time, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pauses > 0 {
		return time.Now().Add(l.left), true
	}
	return l.deadline, true
}

func (l *timeLimit) Err() error {
	if errors.Is(context.Cause(l.Context), l.cause) {
		return context.DeadlineExceeded
	}
	return l.Context.Err()
}

func (l *timeLimit) Value(key any) any {
	if key == (timeLimitKey{}) {
		return l
	}
	return l.Context.Value(key)
}
