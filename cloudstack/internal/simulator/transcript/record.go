package transcript

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A ProbeStep is one request of a probe: the script from which a transcript is recorded. A probe removes what it makes,
// because it is run twice.
type ProbeStep struct {
	Note    string `json:"note"`
	Command string `json:"command"`
	// Params may quote the result of an earlier step, as in "${zones.zone.0.id}".
	Params map[string]string `json:"params"`
	// As is the name under which later steps quote this one.
	As string `json:"as"`
	// Until repeats the request until the result has these values, as in {"template.0.isready": "true"}.
	Until map[string]string `json:"until"`
	// Vary names fields that depend on the installation. They become "*" in the whole transcript.
	Vary []string `json:"vary"`
}

// SecretFields are never written to a transcript.
var SecretFields = []string{"apikey", "secretkey", "password", "privatekey", "configdata"}

var quotation = regexp.MustCompile(`\$\{([^}]*)\}`)

// Record runs a probe and returns its transcript, with live IDs. It then replays that, and puts "*" for each value that
// was not the same twice.
func (c *Client) Record(probe []ProbeStep) ([]Step, error) {
	steps, results := make([]Step, len(probe)), Object{}
	var varying []string
	for i, request := range probe {
		var err error
		if steps[i], err = c.recordStep(request, results); err != nil {
			return nil, fmt.Errorf("step %d, %s: %w. What the steps before it made is still there",
				i+1, request.Command, err)
		}
		steps[i].Mask(SecretFields)
		results[request.As] = steps[i].Result()
		varying = append(varying, request.Vary...)
	}
	for _, step := range steps {
		step.Mask(varying)
	}
	_, differences, err := c.Replay(steps)
	if err != nil {
		return nil, fmt.Errorf("the second run: %w", err)
	}
	for _, d := range differences {
		if d.ChangesOutcome() {
			return nil, fmt.Errorf("the probe cannot be repeated; does it remove what it makes? %s", d)
		}
		d.allow()
	}
	return steps, nil
}

func (c *Client) recordStep(request ProbeStep, results Object) (Step, error) {
	step := Step{Note: request.Note, Command: request.Command, Params: map[string]string{}, Poll: request.Until != nil}
	for name, value := range request.Params {
		for _, match := range quotation.FindAllStringSubmatch(value, -1) {
			quoted, found := valueAt(results, match[1])
			if !found {
				return Step{}, fmt.Errorf("no earlier result has %s", match[1])
			}
			value = strings.ReplaceAll(value, match[0], quoted)
		}
		step.Params[name] = value
	}
	for range maxPolls {
		var err error
		if step.Answer, err = c.Exchange(step.Command, step.Params); err != nil || holds(step.Result(), request.Until) {
			return step, err
		}
		c.Sleep(pollPause)
	}
	return Step{}, fmt.Errorf("the result never had %v", request.Until)
}

func holds(result Object, values map[string]string) bool {
	for path, want := range values {
		if got, _ := valueAt(result, path); got != want {
			return false
		}
	}
	return true
}

// valueAt follows a path such as "zone.0.id".
func valueAt(node any, path string) (value string, found bool) {
	for key := range strings.SplitSeq(path, ".") {
		object, _ := node.(Object)
		list, _ := node.([]any)
		if index, err := strconv.Atoi(key); err == nil && 0 <= index && index < len(list) {
			node = list[index]
		} else if node = object[key]; node == nil {
			return "", false
		}
	}
	return fmt.Sprint(node), true
}

// Mask puts "*" for the fields with these names, at any depth.
func (a Answer) Mask(fields []string) {
	mask(a.Reply, fields)
	mask(a.Job, fields)
}

func mask(node any, fields []string) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			mask(item, fields)
		}
	case Object:
		for key, value := range node {
			if mask(value, fields); slices.Contains(fields, key) {
				node[key] = anyValue
			}
		}
	}
}
