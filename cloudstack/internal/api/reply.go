package api

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Reply is what a command or a finished job answered, without its envelope.
type Reply struct {
	command string
	fields  map[string]json.RawMessage
}

// openEnvelope returns what is inside the single "...response" key of a body, and that key. Both are empty for any
// other body. A few commands, such as updateObjectStoragePool, use their bare name as the key.
func openEnvelope(command string, body []byte) (Reply, string) {
	var outer map[string]map[string]json.RawMessage
	if json.Unmarshal(body, &outer) == nil && len(outer) == 1 {
		for envelope, fields := range outer {
			if envelope == command {
				envelope += "response"
			}
			if strings.HasSuffix(strings.ToLower(envelope), "response") && fields != nil {
				return Reply{command, fields}, envelope
			}
		}
	}
	return Reply{command: command}, ""
}

// answers reports whether the reply belongs to the request. A few commands use another command's envelope, so one
// with a foreign name counts if it holds what was expected. An empty one would read as "deleted", so it counts
// only if it is named after what was expected, as the "counterresponse" of listCounters is.
func (r Reply) answers(request Request, envelope, key string) bool {
	return !r.has("errorcode") && (strings.EqualFold(envelope, request.command+"response") || r.has(key) ||
		request.read && strings.EqualFold(envelope, key+"response") ||
		!request.read && (r.has("jobid") || r.has("success")))
}

func (r Reply) has(key string) bool { return r.fields[key] != nil }

// field returns a scalar, or its zero value if it is absent or of another type.
func field[T int | string](r Reply, key string) T {
	var value, zero T
	if json.Unmarshal(r.fields[key], &value) != nil {
		return zero
	}
	return value
}

func (r Reply) serverError() *Error {
	if code := field[int](r, "errorcode"); code != 0 {
		return &Error{Command: r.command, Code: code, Text: field[string](r, "errortext")}
	}
	return nil
}

// refusal is the error of a reply that says "success": false.
func (r Reply) refusal() error {
	if strings.Trim(string(r.fields["success"]), `"`) == "false" {
		text := "the server reported no success. " + field[string](r, "displaytext")
		return &Error{Command: r.command, Code: CodeInternal, Text: text}
	}
	return nil
}

func (r Reply) lacks(key string) *TransportError {
	return &TransportError{Command: r.command, Problem: fmt.Sprintf("the reply holds no %q", key), mayHaveRun: true}
}

// Decode returns the object that the result of a write holds under key.
func Decode[T any](r Reply, key string) (*T, error) {
	if !r.has(key) {
		return nil, r.lacks(key)
	}
	return decode[T](r.command, r.fields[key])
}

// rowID returns the "id" of a row, or "" if it has none.
func rowID(row json.RawMessage) string {
	var head struct {
		ID string `json:"id"`
	}
	if json.Unmarshal(row, &head) != nil {
		return ""
	}
	return head.ID
}

// ParseTime reads a time in the form that replies have.
func ParseTime(text string) (time.Time, error) { return time.Parse("2006-01-02T15:04:05Z0700", text) }
