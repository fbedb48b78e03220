package api

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// CloudStack's error codes, which are also its HTTP statuses.
const (
	CodeInvalid      = 431 // a bad parameter, an unknown ID or a broken business rule
	CodeForbidden    = 432 // the role may not call the command
	CodeInternal     = 530 // anything unexpected, and most errors inside jobs
	CodeDenied       = 531 // no access to the object
	CodeNoCapacity   = 533
	CodeLimitReached = 535
	CodeRuleConflict = 537
)

const throttledAdvice = "Lower max_requests_per_second, or raise max_retries"

// Error is a refusal by CloudStack itself, given at once or as the result of a job.
type Error struct {
	Command string
	Code    int
	Text    string
	JobID   string // set for a failed job

	unknownCommand bool
	since          Release // the first release with that command, if known
	keySource      string
}

func (e *Error) Error() string {
	switch {
	case e.JobID != "":
		return fmt.Sprintf("%s failed in job %s with error %d: %s", e.Command, e.JobID, e.Code, e.Text)
	case e.unknownCommand && e.since != "":
		return fmt.Sprintf("this server has no %s command, which needs CloudStack %s or later", e.Command, e.since)
	case e.unknownCommand:
		return fmt.Sprintf("this server has no %s command. Its release is too old, or the plugin that provides "+
			"the command is off", e.Command)
	}
	message := fmt.Sprintf("%s failed with error %d: %s", e.Command, e.Code, strings.TrimSuffix(e.Text, "."))
	switch e.Code {
	case http.StatusUnauthorized:
		return fmt.Sprintf("%s. The server refused the credentials: check %s, that the user is enabled, "+
			"and this machine's clock", message, e.keySource)
	case CodeForbidden:
		return fmt.Sprintf("%s. The account's role may not call %s, or the account is not in the project. "+
			"Allow the command in the role, or set %s to an account that may", message, e.Command, e.keySource)
	case CodeLimitReached:
		return message + ". That is over the quota: free some of it, or have an admin raise the limit"
	case http.StatusTooManyRequests:
		return message + ". " + throttledAdvice
	}
	return message
}

// TransportError is a request that got no answer from CloudStack: a broken connection, or someone else's reply.
type TransportError struct {
	Command string
	Problem string

	transient  bool
	mayHaveRun bool
	retryAfter time.Duration
	// unavailable is a proxy's 503, which usually means that it had no server to pass the request to.
	unavailable bool
	// leftToCaller marks such a 503 for a write that leaves nothing by which this package could tell if it ran.
	leftToCaller bool
	// timedOut means that this client or a proxy gave up while the server may still be working.
	timedOut bool
}

func (e *TransportError) Error() string {
	if e.mayHaveRun {
		return fmt.Sprintf("%s: %s. The command may have run, so it was not repeated", e.Command, e.Problem)
	}
	return e.Command + ": " + e.Problem
}

// NotFoundError says that the object with this ID no longer exists, or never did.
type NotFoundError struct{ Noun, ID string }

func (e *NotFoundError) Error() string { return fmt.Sprintf("there is no %s with ID %s", e.Noun, e.ID) }

// IsNotFound reports whether err says that the object with this ID is gone. Another missing object does not count.
func IsNotFound(err error, id string) bool {
	missing, ok := errors.AsType[*NotFoundError](err)
	return ok && strings.EqualFold(missing.ID, id) || IsUnknownID(err) && Refused(err, CodeInvalid, "value="+id)
}

// IsUnknownID reports whether the server refused a request because some ID in it names nothing.
func IsUnknownID(err error) bool { return Refused(err, CodeInvalid, "entity does not exist") }

// Refused reports whether err is CloudStack's error with this code (0 for any) and, if fragments are given, with one
// of them in its text, in any letter case.
func Refused(err error, code int, fragments ...string) bool {
	e, ok := errors.AsType[*Error](err)
	if !ok || code != 0 && e.Code != code {
		return false
	}
	return len(fragments) == 0 || slices.ContainsFunc(fragments, func(fragment string) bool {
		return strings.Contains(strings.ToLower(e.Text), strings.ToLower(fragment))
	})
}

// IsUnknownCommand reports whether the server's version lacks the command.
func IsUnknownCommand(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.unknownCommand
}

// OutcomeUnknown reports whether err is a write that may or may not have run.
func OutcomeUnknown(err error) bool {
	e, ok := errors.AsType[*TransportError](err)
	return ok && e.mayHaveRun
}

// isTransient reports whether the same request may succeed later. CloudStack gives 429 and 503 before it acts.
func isTransient(err error) bool {
	e, ok := errors.AsType[*TransportError](err)
	return ok && e.transient || Refused(err, http.StatusTooManyRequests) || Refused(err, http.StatusServiceUnavailable)
}

func retryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*TransportError](err); ok {
		return e.retryAfter
	}
	return 0
}
