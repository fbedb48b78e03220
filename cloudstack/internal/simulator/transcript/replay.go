package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"time"
)

const (
	pollPause = time.Second
	maxPolls  = 120
)

// Bindings map the placeholders of a transcript to the IDs of a live server.
type Bindings map[string]string

// Replace returns the text with the live ID for each placeholder that is bound.
func (b Bindings) Replace(text string) string {
	return UUID.ReplaceAllStringFunc(text, func(id string) string { return cmp.Or(b[id], id) })
}

// A Difference is one place where a server's answer is not the transcript's.
type Difference struct {
	// Line counts the steps from 1.
	Line    int
	Command string
	Note    string
	// Path leads to the value, as in ".reply.listzonesresponse.zone[0].name".
	Path    string
	Problem string

	// allow turns the transcript's value into "*".
	allow func()
}

func (d Difference) String() string {
	return fmt.Sprintf("line %d, %s (%s): %s %s", d.Line, d.Command, d.Note, d.Path, d.Problem)
}

// ChangesOutcome reports whether one side succeeded where the other failed, or failed in another way.
func (d Difference) ChangesOutcome() bool {
	return d.Path == ".status" || d.Path == ".job" || d.Path == ".job.jobstatus"
}

// Replay sends every step, and returns how the answers differ.
func (c *Client) Replay(steps []Step) (Bindings, []Difference, error) {
	ids := Bindings{}
	var differences []Difference
	for i, step := range steps {
		result, err := c.replayStep(step, ids)
		if err != nil {
			return nil, nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		ids = result.ids
		for _, d := range result.differences {
			d.Line, d.Command, d.Note = i+1, step.Command, step.Note
			differences = append(differences, d)
		}
	}
	return ids, differences, nil
}

func (c *Client) replayStep(step Step, ids Bindings) (*comparison, error) {
	params := map[string]string{}
	for name, value := range step.Params {
		params[name] = ids.Replace(value)
	}
	for polls := 1; ; polls++ {
		answer, err := c.Exchange(step.Command, params)
		if err != nil {
			return nil, err
		}
		result := &comparison{ids: maps.Clone(ids)}
		result.compareFields("", step.tree(), answer.tree())
		if !step.Poll || len(result.differences) == 0 || polls == maxPolls {
			return result, nil
		}
		c.Sleep(pollPause)
	}
}

func (a Answer) tree() Object {
	tree := Object{"status": a.Status, "reply": a.Reply}
	if a.Job != nil {
		tree["job"] = a.Job
	}
	return tree
}
