package engine

import (
	"errors"
	"fmt"
	"time"
)

// Values of errorcode, which is also the HTTP status.
const (
	CodeUnauthorized         = 401
	CodeThrottled            = 429
	CodeMalformed            = 430
	CodeInvalid              = 431
	CodeForbiddenCommand     = 432
	CodeInternal             = 530
	CodeDenied               = 531
	CodeInsufficientCapacity = 533
	CodeResourceUnavailable  = 534
	CodeLimitExceeded        = 535
	CodeResourceInUse        = 536
	CodeRuleConflict         = 537
)

// Values of cserrorcode, which tells the Java exception behind an error.
const (
	CauseUnlisted    = -1 // an exception without a code of its own, which is sent as 0
	CauseRuntime     = 4250
	CauseInvalid     = 4350
	CauseDenied      = 4365
	CauseAllocation  = 4370
	CauseUnsupported = 4390
	CauseAPI         = 9999
)

// An Error is a refusal as the API sends it.
type Error struct {
	Code, Cause int
	Text        string
}

func (e *Error) Error() string { return e.Text }

// Invalid is a rejected business rule: 431.
func Invalid(format string, args ...any) error {
	return &Error{CodeInvalid, CauseInvalid, fmt.Sprintf(format, args...)}
}

// Internal is an uncaught runtime error: 530. Outside a job, only the root admin sees its text.
func Internal(format string, args ...any) error {
	return &Error{CodeInternal, CauseRuntime, fmt.Sprintf(format, args...)}
}

// Denied is a lack of access: 531, or 530 inside a job.
func Denied(format string, args ...any) error {
	return &Error{CodeDenied, CauseDenied, fmt.Sprintf(format, args...)}
}

// Failure is an error whose code the command chose itself. Jobs keep that code.
func Failure(code int, format string, args ...any) error {
	return &Error{code, CauseAPI, fmt.Sprintf(format, args...)}
}

// TooManyCalls is the refusal of a caller who has used up the API limit.
func TooManyCalls(wait time.Duration) *Error {
	return &Error{CodeThrottled, CauseAPI, fmt.Sprintf(
		"The given user has reached his/her account api limit, please retry after [%d] ms.", wait.Milliseconds())}
}

// Uncaught marks an error whose text is hidden like that of an [Internal] one, whatever its cause.
func Uncaught(err error) error { return uncaughtError{err} }

type uncaughtError struct{ error }

func (e uncaughtError) Unwrap() error { return e.error }

// NullPointer is the error of a server that has called a method on nothing.
func NullPointer(method, what string) error {
	return uncaughtError{Failure(CodeInternal, "Cannot invoke %q because %s is null", method, what)}
}

// SyntaxError is the answer to a request from which the server builds invalid SQL.
func SyntaxError(near string) error {
	return Internal("Unable to find on DB, due to: You have an error in your SQL syntax; check the manual that "+
		"corresponds to "+
		"your MySQL server version for the right syntax to use near '%s' at line 1", near)
}

// AsError returns the code, cause and text with which the API sends an error.
func AsError(err error) Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return *known
	}
	return Error{CodeInternal, CauseAPI, err.Error()}
}

// Citing adds an entry to the uuidList of a refusal.
func Citing(err error, id, description string) error {
	return citingError{err, citedID{id, description}}
}

type citingError struct {
	error
	cited citedID
}

func (e citingError) Unwrap() error { return e.error }

type citedID struct {
	UUID        string `json:"uuid"`
	Description string `json:"description"`
}

type errorReply struct {
	UUIDList []citedID `json:"uuidList,omitzero"`
	Code     int       `json:"errorcode"`
	Cause    *int      `json:"cserrorcode,omitempty"`
	Text     string    `json:"errortext"`
}
