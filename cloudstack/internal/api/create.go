package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Creation is a command that makes one object, with the means to find that object if the reply is lost. Kind and
// Request are required.
type Creation[T any] struct {
	Kind    Lister[T]
	Request Request
	// Key holds the object in the reply or the job's result, where that differs from Kind.Key.
	Key string
	// Async marks a command that always answers with a job. The job finds the object again, which saves the listing
	// that otherwise comes before the command.
	Async bool
	// Name is what the user calls the object. Without Async, creations of one name run one after another.
	Name string
	// Filters list at least every object that the request could have made. They default to the name, with the owner
	// and the parent that the request gives.
	Filters Params
	// Matches tells the objects that the request could have made from the rest. It defaults to having the name.
	Matches func(*T) bool
	// ID identifies an object whose row has no "id".
	ID func(*T) string
	// Save is given the object's ID as soon as that is known, which for most jobs is before the wait.
	Save func(id string)
	// Made, if set, is given the ID and the row of the finished object.
	Made func(id string, row json.RawMessage)
}

// Run creates the object, waits for its job if there is one, and returns it. If the reply is lost, the object is found
// by its job, or else as the only match that has appeared since just before the command was sent.
func (n Creation[T]) Run(ctx context.Context, c *Client) (*T, error) {
	n.Key, n.Request = cmp.Or(n.Key, n.Kind.Key), n.Request.Changes(n.Kind.Kind)
	if n.Save == nil {
		n.Save = func(string) {}
	}
	job, err := n.start(ctx, c)
	if err != nil {
		return nil, n.explain(ctx, c, err)
	}
	wait := job.WaitOut
	if job.ObjectID != "" {
		n.Save(job.ObjectID)
		wait = job.Wait
	}
	result, err := wait(ctx)
	if err != nil && job.ObjectID != "" {
		return nil, err
	}
	var row json.RawMessage
	if err == nil {
		row, err = result.object(n.Key)
	}
	if err != nil {
		return nil, n.explain(ctx, c, err)
	}
	created, err := decode[T](n.Request.command, row)
	if id := n.idOf(row); id != "" {
		n.Save(id)
		if n.Made != nil {
			n.Made(id, row)
		}
	}
	return created, err
}

func (n Creation[T]) start(ctx context.Context, c *Client) (*Job, error) {
	w := &write{client: c, request: n.Request, key: n.Key, creates: true}
	if n.Async {
		w.mode = modeAsync
	} else if n.canMatch() {
		unlock, err := c.Lock(ctx, n.Kind.Noun+" "+strings.ToLower(n.Name))
		if err != nil {
			return nil, err
		}
		defer unlock()
		// A role that may not list can still create, or is better told why it cannot. It only loses the recovery.
		before, err := n.matching(ctx, c)
		if err == nil {
			w.findResult = func(ctx context.Context) (Reply, error) { return n.findNew(ctx, c, before) }
		} else if !Refused(err, 0) || isTransient(err) {
			return nil, err
		}
	}
	job, err := w.start(ctx)
	if err == nil && job.id != "" && job.ObjectID == "" {
		ctx, cancel := withGracePeriod(ctx)
		defer cancel()
		job.ObjectID = n.identify(ctx, w)
	}
	return job, err
}

// identify returns the ID of what a job is making if the reply did not give it, or "" if only the result can tell.
func (n Creation[T]) identify(ctx context.Context, w *write) string {
	// The ID that a job names can be that of an unrelated object of another kind.
	if id := w.job.subjectID; id != "" && n.Kind.Command != "" {
		if _, err := n.Kind.Get(ctx, w.client, id); err == nil {
			return id
		}
	}
	if w.findResult != nil {
		if found, err := w.findResult(ctx); err == nil {
			return n.idOf(found.fields[n.Key])
		}
	}
	return ""
}

func (n Creation[T]) canMatch() bool {
	return n.Matches != nil || n.Name != "" && len(n.Kind.Names.Fields) > 0
}

func (n Creation[T]) filters() Params {
	if n.Filters != nil {
		return n.Filters
	}
	sent := n.Request.params
	filters := Params{n.Kind.Names.Param: n.Name, n.Kind.ParentParam: sent[n.Kind.ParentParam]}
	delete(filters, "")
	if n.Kind.Owned {
		filters["projectid"] = sent["projectid"]
		if sent["account"] != "" {
			filters["account"], filters["domainid"] = sent["account"], sent["domainid"]
		}
	}
	return WithoutEmpty(filters)
}

// matching lists the objects that the request could have made, each once.
func (n Creation[T]) matching(ctx context.Context, c *Client) ([]json.RawMessage, error) {
	rows, err := c.listAll(ctx, n.Kind.request(n.filters()), n.Kind.Key)
	if err != nil {
		return nil, err
	}
	var found []json.RawMessage
	for _, row := range rows {
		matches, err := n.matches(row)
		if err != nil {
			return nil, err
		}
		if matches && !n.among(found, row) {
			found = append(found, row)
		}
	}
	return found, nil
}

func (n Creation[T]) matches(row json.RawMessage) (bool, error) {
	if n.Matches != nil {
		object, err := decode[T](n.Kind.Command, row)
		return err == nil && n.Matches(object), err
	}
	var object Reply
	if err := json.Unmarshal(row, &object.fields); err != nil {
		return false, fmt.Errorf("decoding the reply to %s: %w", n.Kind.Command, err)
	}
	parentID := n.Request.params[n.Kind.ParentParam]
	return strings.EqualFold(field[string](object, n.Kind.Names.Fields[0]), n.Name) &&
		(parentID == "" || field[string](object, n.Kind.ParentParam) == parentID), nil
}

func (n Creation[T]) among(rows []json.RawMessage, row json.RawMessage) bool {
	id := n.idOf(row)
	return slices.ContainsFunc(rows, func(other json.RawMessage) bool { return n.idOf(other) == id })
}

func (n Creation[T]) idOf(row json.RawMessage) string {
	if n.ID != nil {
		if object, err := decode[T](n.Kind.Command, row); err == nil {
			return n.ID(object)
		}
	}
	return rowID(row)
}

var errSeveral = errors.New("several matching objects appeared")

// findNew returns the only match that was not there before, in the form of the command's own reply.
func (n Creation[T]) findNew(ctx context.Context, c *Client, before []json.RawMessage) (Reply, error) {
	rows, err := n.matching(ctx, c)
	if err != nil {
		return Reply{}, err
	}
	rows = slices.DeleteFunc(rows, func(row json.RawMessage) bool { return n.among(before, row) })
	switch len(rows) {
	case 0:
		return Reply{}, errNothingYet
	case 1:
		return Reply{n.Request.command, map[string]json.RawMessage{n.Key: rows[0]}}, nil
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = n.idOf(row)
	}
	return Reply{}, fmt.Errorf("%w (%s)", errSeveral, strings.Join(ids, ", "))
}

// explain adds the import command to the error of a create whose object exists, or may exist, outside the state.
func (n Creation[T]) explain(ctx context.Context, c *Client, err error) error {
	_, unfinished := errors.AsType[*unfinishedError](err)
	object := n.Kind.Noun
	if n.Name != "" {
		object += fmt.Sprintf(" %q", n.Name)
	}
	switch {
	case n.Kind.Resource == "":
		return err
	case OutcomeUnknown(err) || unfinished:
		return fmt.Errorf("%w\n\nCheck whether CloudStack has made the %s. If it has not, apply again. If it has, %s",
			err, object, n.importAdvice("ID"))
	case !Refused(err, 0, "already exists", "Duplicate entry"):
		return err
	}
	id := "ID"
	if n.canMatch() {
		if rows, _ := n.matching(ctx, c); len(rows) == 1 {
			id = cmp.Or(rowID(rows[0]), n.idOf(rows[0]))
		}
	}
	return fmt.Errorf("%w\n\nTo manage the existing %s here, %s", err, n.Kind.Noun, n.importAdvice(id))
}

func (n Creation[T]) importAdvice(id string) string {
	blanks := "this resource's name for NAME"
	if id == "ID" {
		blanks += " and the object's ID for ID"
	}
	return fmt.Sprintf("import it, with %s:\n\n  terraform import %s.NAME %s", blanks, n.Kind.Resource, id)
}

// object returns the object that a create's result holds under key. Some commands answer with a list of one.
func (r Reply) object(key string) (json.RawMessage, error) {
	row := r.fields[key]
	if bytes.HasPrefix(row, []byte("[")) {
		var rows []json.RawMessage
		if row = nil; json.Unmarshal(r.fields[key], &rows) == nil && len(rows) > 0 {
			row = rows[0]
		}
	}
	if row == nil {
		return nil, r.lacks(key)
	}
	return row, nil
}
