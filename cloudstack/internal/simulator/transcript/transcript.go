// Package transcript records conversations with a CloudStack server, and replays them against another.
//
// A transcript has one [Step] a line, as JSON. Its UUIDs are placeholders, each bound to the live one where a reply
// first shows it. "*" stands for any value or none. Dates need only the same shape, and error texts need only be
// similar. No field may be missing, and none may be added.
package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
)

// An Object is decoded JSON. Its numbers are json.Number, so that 0 is not 0.0.
type Object = map[string]any

// A Step is one request with its answer.
type Step struct {
	Note    string            `json:"note,omitempty"`
	Command string            `json:"command"`
	Params  map[string]string `json:"params"`
	Answer
	// Poll repeats the request until the answer matches.
	Poll bool `json:"poll,omitempty"`
}

// An Answer is all that a server says to one request.
type Answer struct {
	Status int    `json:"status"`
	Reply  Object `json:"reply"`
	// Job is the finished job of an asynchronous command.
	Job Object `json:"job,omitempty"`
}

// Result returns the result of the job, or else what is inside the reply's envelope.
func (a Answer) Result() Object {
	if a.Job != nil {
		result, _ := a.Job["jobresult"].(Object)
		return result
	}
	for _, inner := range a.Reply {
		result, _ := inner.(Object)
		return result
	}
	return nil
}

const anyValue = "*"

// UUID matches an ID anywhere in a text.
var UUID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// Read returns the steps of a transcript, or of a probe.
func Read[T Step | ProbeStep](path string) ([]T, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoder := newDecoder(content)
	decoder.DisallowUnknownFields()
	var steps []T
	for {
		var step T
		switch err := decoder.Decode(&step); {
		case errors.Is(err, io.EOF) && len(steps) == 0:
			return nil, fmt.Errorf("%s has no steps", path)
		case errors.Is(err, io.EOF):
			return steps, nil
		case err != nil:
			return nil, fmt.Errorf("%s, step %d: %w", path, len(steps)+1, err)
		}
		steps = append(steps, step)
	}
}

// Encode returns the steps as the lines of a transcript.
func Encode(steps []Step) (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, step := range steps {
		if err := encoder.Encode(step); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}

// Placeholders numbers the IDs of a recording in the order in which they appear.
type Placeholders map[string]string

// Replace returns the text with a placeholder for each ID.
func (p Placeholders) Replace(text string) string {
	return UUID.ReplaceAllStringFunc(text, func(id string) string {
		if p[id] == "" {
			p[id] = fmt.Sprintf("00000000-0000-4000-8000-%012d", len(p)+1)
		}
		return p[id]
	})
}

func newDecoder(content []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	return decoder
}
