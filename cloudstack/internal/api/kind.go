package api

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
)

var uuidPattern = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// IsUUID reports whether text has the form of an ID. Nothing else may be sent as one: the server drops other text
// silently, or takes digits for an internal row number.
func IsUUID(text string) bool { return uuidPattern.MatchString(text) }

// Kind describes one kind of CloudStack object. Package kinds declares each of them once.
type Kind struct {
	Noun    string // "service offering"
	Command string // "listServiceOfferings"
	Key     string // "serviceoffering"
	// Params go with every request.
	Params Params
	// Resource is the Terraform type that imports such an object, if there is one.
	Resource string
	// Owned marks what belongs to an account or a project, and so is listed only in the right scope.
	Owned bool
	// IDNeedsNoScope marks an owned kind whose list finds an ID whoever owns the object.
	IDNeedsNoScope bool
	// NoIDFilter marks a list command that has no id parameter.
	NoIDFilter bool
	// CountsDeleted marks a list that answers a deleted ID with a count of 1 and no row.
	CountsDeleted bool
	// DisplayParam is the list parameter, such as "displayvm", that shows a root admin the objects hidden from lists.
	DisplayParam string
	// Since is the first release that has the list command, if that is later than 4.18.
	Since Release
	// GoneTexts are fragments of the 431 that some commands give for a deleted ID in place of an empty list.
	GoneTexts []string
	// Names says how an object is found by name. It is empty for objects that have no name.
	Names Names
	// Parent is the kind that tells objects of one name apart, as in PARENT/NAME. ParentParam is both the list
	// parameter and the field of a row that hold the parent's ID.
	Parent      *Kind
	ParentParam string
}

// Names says how the objects of a kind are found by name.
type Names struct {
	// Fields are the fields of a row that name it. Messages show the first.
	Fields []string
	// Param is the list parameter that narrows by name, however loosely. It is "" if there is none.
	Param string
	// Params keep a search to the objects that can still be used. An empty value removes one of the kind's parameters.
	Params Params
	// Lists, if given, are searched together in place of the one list that Params describes.
	Lists []Params
	// Elsewhere are further scopes, tried in order for a name that is not found. The caller's role may forbid them.
	// An empty value removes a parameter of the scope. ElsewhereIf names a boolean field that rows found there
	// must have.
	Elsewhere   []Params
	ElsewhereIf string
	// Hint is a sentence for the error of a name that is not found.
	Hint string
}

// With returns the kind with more parameters for every request. An empty value removes a parameter.
func (k Kind) With(params Params) Kind {
	k.Params = WithoutEmpty(k.Params.With(params))
	return k
}

// Lister reads the objects of a kind, whose rows decode into T.
type Lister[T any] struct{ Kind }

// ListerOf returns the lister that decodes a kind's rows into T.
func ListerOf[T any](kind Kind) Lister[T] { return Lister[T]{kind} }

// List returns every row that matches the filters.
func (k Lister[T]) List(ctx context.Context, c *Client, filters Params) ([]*T, error) {
	return List[T](ctx, c, k.request(filters), k.Key)
}

// Each yields every row that matches the filters, and asks for a page only when the one before is used up. An error
// comes last.
func (k Lister[T]) Each(ctx context.Context, c *Client, filters Params) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		err := c.eachPage(ctx, k.request(filters), k.Key, func(rows []json.RawMessage) bool {
			return !slices.ContainsFunc(rows, func(raw json.RawMessage) bool {
				row, err := decode[T](k.Command, raw)
				return !yield(row, err) || err != nil
			})
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// ListWithHidden is [Lister.List] with the objects that an admin has hidden from lists, if the caller may see them. It
// costs a second listing, so it is for the moment before an object is taken for gone.
func (k Lister[T]) ListWithHidden(ctx context.Context, c *Client, filters Params) ([]*T, error) {
	if k.DisplayParam == "" {
		return k.List(ctx, c, filters)
	}
	shown, err := c.listAll(ctx, k.request(filters), k.Key)
	if err != nil {
		return nil, err
	}
	hidden, err := c.listAll(ctx, k.request(filters.With(Params{k.DisplayParam: "false"})), k.Key)
	if err != nil {
		return nil, err
	}
	// For anyone but a root admin the server ignores the parameter, and gives the same rows again.
	ids := make(map[string]bool, len(shown))
	for _, row := range shown {
		ids[rowID(row)] = true
	}
	hidden = slices.DeleteFunc(hidden, func(row json.RawMessage) bool { return ids[rowID(row)] })
	return decodeRows[T](k.Command, append(shown, hidden...))
}

// Get returns the object with this ID, or a [NotFoundError]. Every Read goes through here, so that reads can be
// shared.
func (k Lister[T]) Get(ctx context.Context, c *Client, id string) (*T, error) {
	return k.GetIn(ctx, c, id, "")
}

// GetIn is [Lister.Get] for an object last seen in the project with this ID, if any. The object is found in any scope
// that the caller may see; the project only turns "no longer a member" into an error in place of "deleted".
func (k Lister[T]) GetIn(ctx context.Context, c *Client, id, projectID string) (*T, error) {
	if !IsUUID(id) {
		return nil, fmt.Errorf("%q is not the ID of a %s: an ID is a UUID", id, k.Noun)
	}
	scopes := k.scopes(projectID)
	if row := c.sharedRow(ctx, k.request(scopes[0]), k.Key, id); row != nil {
		return decode[T](k.Command, row)
	}
	if k.DisplayParam != "" {
		// The server ignores the parameter for anyone but a root admin, whose widest scope covers everything.
		scopes = append(scopes, scopes[0].With(Params{k.DisplayParam: "false"}))
	}
	for _, scope := range scopes {
		if !k.NoIDFilter {
			scope = scope.With(Params{"id": id})
		}
		rows, err := c.listAll(ctx, k.request(scope), k.Key)
		if k.SaysGone(err, id) {
			break
		}
		if err != nil {
			return nil, err
		}
		if row := findRow(rows, id); row != nil {
			return decode[T](k.Command, row)
		}
		if len(rows) > 0 && !k.NoIDFilter {
			problem := fmt.Sprintf("the server was asked for the %s %s and sent other objects", k.Noun, id)
			return nil, &TransportError{Command: k.Command, Problem: problem}
		}
	}
	return nil, &NotFoundError{Noun: k.Noun, ID: id}
}

// Delete deletes an object that is not a resource's own, such as one rule of a list, and succeeds if it is gone. The
// server has many ways to say that it was gone already, so a failure is followed by a look, as in [Lister.GetIn].
func (k Lister[T]) Delete(ctx context.Context, c *Client, id, projectID string, r Request) error {
	err := c.Exec(ctx, r)
	if err != nil {
		if _, missing := k.GetIn(ctx, c, id, projectID); IsNotFound(missing, id) {
			return nil
		}
	}
	return err
}

// scopes are the places to look, widest first. No single one covers a domain admin's projects and domain tree.
func (k Kind) scopes(projectID string) []Params {
	if !k.Owned || k.IDNeedsNoScope {
		return []Params{nil}
	}
	scopes := []Params{EveryOwner(), {"listall": "true"}}
	if IsUUID(projectID) {
		scopes = append(scopes, Params{"listall": "true", "projectid": projectID})
	}
	return scopes
}

// SaysGone reports whether the error of a list says that the object with this ID does not exist.
func (k Kind) SaysGone(err error, id string) bool {
	// A project is deleted only together with everything in it.
	return IsNotFound(err, id) || k.Owned && Refused(err, CodeInvalid, "unable to find project") ||
		len(k.GoneTexts) > 0 && Refused(err, CodeInvalid, k.GoneTexts...)
}

func (k Kind) request(filters Params) Request {
	return Request{
		command: k.Command, params: k.Params.With(filters), since: k.Since,
		countsDeleted: k.CountsDeleted && filters["id"] != "",
	}
}

func findRow(rows []json.RawMessage, id string) json.RawMessage {
	for _, row := range rows {
		if strings.EqualFold(rowID(row), id) {
			return row
		}
	}
	return nil
}

// EveryOwner returns the widest scope of a list. For a root admin, it covers all accounts and all projects.
func EveryOwner() Params { return Params{"listall": "true", "projectid": "-1"} }
