package api

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

var uuidPattern = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// IsUUID reports whether text has the form of an ID. Nothing else may be sent as one: the server drops other text
// silently, or takes digits for an internal row number.
func IsUUID(text string) bool { return uuidPattern.MatchString(text) }

// Kind says how to list one kind of object, whose rows decode into T.
type Kind[T any] struct {
	Noun    string // "service offering"
	Command string // "listServiceOfferings"
	Key     string // "serviceoffering"
	// Params go with every request.
	Params Params
	// Owned marks what belongs to an account or a project, and so is listed only in the right scope.
	Owned bool
	// GoneTexts are fragments of the 431 that some commands give for a deleted ID in place of an empty list.
	GoneTexts []string
}

// List returns every row that matches the filters.
func (k Kind[T]) List(ctx context.Context, c *Client, filters Params) ([]*T, error) {
	return List[T](ctx, c, k.request(filters), k.Key)
}

// Get returns the object with this ID, or a [NotFoundError]. Every Read goes through here, so that reads can be
// shared.
func (k Kind[T]) Get(ctx context.Context, c *Client, id string) (*T, error) {
	return k.GetIn(ctx, c, id, "")
}

// GetIn is [Kind.Get] for an object last seen in the project with this ID, if any. The object is found in any scope
// that the caller may see; the project only turns "no longer a member" into an error in place of "deleted".
func (k Kind[T]) GetIn(ctx context.Context, c *Client, id, projectID string) (*T, error) {
	if !IsUUID(id) {
		return nil, fmt.Errorf("%q is not the ID of a %s: an ID is a UUID", id, k.Noun)
	}
	scopes := k.scopes(projectID)
	if row := c.sharedRow(ctx, k.request(scopes[0]), k.Key, id); row != nil {
		return decode[T](k.Command, row)
	}
	for _, scope := range scopes {
		rows, err := c.listAll(ctx, k.request(scope).With(Params{"id": id}), k.Key)
		if k.SaysGone(err, id) {
			break
		}
		if err != nil {
			return nil, err
		}
		if row := findRow(rows, id); row != nil {
			return decode[T](k.Command, row)
		}
		if len(rows) > 0 {
			return nil, &TransportError{Command: k.Command, Problem: fmt.Sprintf("asked for %s %s, the server sent others", k.Noun, id)}
		}
	}
	return nil, &NotFoundError{Noun: k.Noun, ID: id}
}

// Delete runs a job that deletes the object with this ID, and succeeds if that is gone. The server has many ways to say
// that it was gone already, so a failure is followed by a look, as in [Kind.GetIn].
func (k Kind[T]) Delete(ctx context.Context, c *Client, id, projectID string, r Request) error {
	_, err := c.RunJob(ctx, r)
	if err != nil {
		if _, missing := k.GetIn(ctx, c, id, projectID); IsNotFound(missing, id) {
			return nil
		}
	}
	return err
}

// scopes are the places to look, widest first. No single one covers a domain admin's projects and domain tree.
func (k Kind[T]) scopes(projectID string) []Params {
	if !k.Owned {
		return []Params{nil}
	}
	scopes := []Params{{"listall": "true", "projectid": "-1"}, {"listall": "true"}}
	if IsUUID(projectID) {
		scopes = append(scopes, Params{"listall": "true", "projectid": projectID})
	}
	return scopes
}

// SaysGone reports whether the error of a list says that the object with this ID does not exist.
func (k Kind[T]) SaysGone(err error, id string) bool {
	// A project is deleted only together with everything in it.
	return IsNotFound(err, id) || k.Owned && Refused(err, CodeInvalid, "unable to find project") ||
		len(k.GoneTexts) > 0 && Refused(err, CodeInvalid, k.GoneTexts...)
}

func (k Kind[T]) request(filters Params) Request { return Command(k.Command, k.Params.With(filters)) }

func findRow(rows []json.RawMessage, id string) json.RawMessage {
	for _, row := range rows {
		if strings.EqualFold(rowID(row), id) {
			return row
		}
	}
	return nil
}
