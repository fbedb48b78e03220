package simulator

import (
	"errors"
	"fmt"
)

// Values of errorcode, which is also the HTTP status.
const (
	codeUnauthorized         = 401
	codeThrottled            = 429
	codeMalformed            = 430
	codeInvalid              = 431
	codeForbiddenCommand     = 432
	codeInternal             = 530
	codeDenied               = 531
	codeInsufficientCapacity = 533
	codeResourceUnavailable  = 534
	codeLimitExceeded        = 535
	codeResourceInUse        = 536
	codeRuleConflict         = 537
)

// Values of cserrorcode, which tells the Java exception behind an error.
const (
	causeUnlisted    = -1 // an exception without a code of its own, which is sent as 0
	causeRuntime     = 4250
	causeInvalid     = 4350
	causeDenied      = 4365
	causeAllocation  = 4370
	causeUnsupported = 4390
	causeAPI         = 9999
)

type apiError struct {
	code, cause int
	text        string
}

func (e *apiError) Error() string { return e.text }

// invalid is a rejected business rule: 431.
func invalid(format string, args ...any) error {
	return &apiError{codeInvalid, causeInvalid, fmt.Sprintf(format, args...)}
}

// internal is an uncaught runtime error: 530. Outside a job, only the root admin sees its text.
func internal(format string, args ...any) error {
	return &apiError{codeInternal, causeRuntime, fmt.Sprintf(format, args...)}
}

// denied is a lack of access: 531, or 530 inside a job.
func denied(format string, args ...any) error {
	return &apiError{codeDenied, causeDenied, fmt.Sprintf(format, args...)}
}

// failure is an error whose code the command chose itself. Jobs keep that code.
func failure(code int, format string, args ...any) error {
	return &apiError{code, causeAPI, fmt.Sprintf(format, args...)}
}

// An uncaughtError has the cause of a [failure], but its text is hidden like that of an [internal] one.
type uncaughtError struct{ error }

func (e uncaughtError) Unwrap() error { return e.error }

// nullPointer is the error of a server that has called a method on nothing.
func nullPointer(method, what string) error {
	return uncaughtError{failure(codeInternal, "Cannot invoke %q because %s is null", method, what)}
}

// syntaxError is the answer to a request from which the server builds invalid SQL.
func syntaxError(near string) error {
	return internal("Unable to find on DB, due to: You have an error in your SQL syntax; check the manual that corresponds to "+
		"your MySQL server version for the right syntax to use near '%s' at line 1", near)
}

func asAPIError(err error) apiError {
	if known, ok := errors.AsType[*apiError](err); ok {
		return *known
	}
	return apiError{codeInternal, causeAPI, err.Error()}
}

// A citingError is a refusal that fills uuidList.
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
